// Draw a job's progress bar, and keep it up to date by fetching the file at `data.url`.
// The page's script is run again only when there is something new for it to draw: the job's end,
// another job to wait for, whose Cancel button it draws, or other updates than the
// `data.drawn_updates` that it shows (null if it shows none).
// A file that is missing also needs the script, which publishes it again or says what is wrong.
const POLL_MS = 500;
const MIN_REDRAW_MS = 2500;
const AFTER_CLICK_MS = 1500;

// A request names the page that it was sent from. It must not follow a click that is still being
// carried out, since it would bring the user back from the page to which that click leads.
let clickedAt = -Infinity;
window.addEventListener("click", () => (clickedAt = performance.now()), true);
// A loop that is being drawn on the map is waited for too, since the map may be replaced.
const isPageBusy = () =>
  document.querySelector(".sd-map :active") ||
  performance.now() - clickedAt < AFTER_CLICK_MS ||
  !document.querySelector('[data-test-script-state="notRunning"]');

export default ({ data, parentElement, setTriggerValue }) => {
  const label = parentElement.querySelector("span");
  const bar = parentElement.querySelector("progress");
  const show = ({ text, share }) => {
    label.textContent = text;
    bar.value = share;
  };
  show(data.progress);

  const shownAt = performance.now();
  let askedAt = -Infinity;
  const poll = async () => {
    const progress = await fetch(data.url, { cache: "no-store" })
      .then(response => (response.ok ? response.json() : null))
      .catch(() => null);
    if (parentElement.pollTimer !== timer) return;
    if (progress?.is_active) show(progress);
    const now = performance.now();
    const hasEnded = progress?.is_active === false;
    const hasNews = data.drawn_updates !== null && progress?.n_updates !== data.drawn_updates;
    const hasMovedUp = progress && progress.waits_for !== data.progress.waits_for;
    const isDue =
      hasEnded || hasMovedUp || ((!progress || hasNews) && now - shownAt > MIN_REDRAW_MS);
    if (isDue && now - askedAt > MIN_REDRAW_MS && !isPageBusy()) {
      askedAt = now;
      setTriggerValue("outdated", true);
    }
  };

  // This function is called again whenever `data` changes, and only its newest timer may run.
  clearInterval(parentElement.pollTimer);
  const timer = (parentElement.pollTimer = setInterval(poll, POLL_MS));
  return () => {
    clearInterval(timer);
    if (parentElement.pollTimer === timer) parentElement.pollTimer = null;
  };
};
