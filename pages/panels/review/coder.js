// Draw the list of texts, and turn keys and clicks into its commands. Users' text is only ever set
// as text.

const MAX_MATCHES = 6;
const MIN_ROWS_AHEAD = 40;
const TYPING_MS = 1500;
const MAX_UNDO_MS = 5000;
const KEYS = [
  ["Enter", "accept"],
  ["1–9", "take or remove"],
  ["0", "fits no cluster"],
  ["=", "same as the last"],
  ["Space", "select"],
  ["↑↓", "move"],
  ["Ctrl+Z", "undo"],
];

// This outlasts the component, which Streamlit may take off the page and put back.
const memory = (window.sd2cCoder ??= { outboxes: {}, listeners: {}, letters: "", heldClicks: [], heldKeys: [] });

function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

// Listen on the window in place of the last list's listener for this type of event.
function replaceListener(type, listener) {
  window.removeEventListener(type, memory.listeners[type], true);
  window.addEventListener(type, listener, true);
  memory.listeners[type] = listener;
}

function makeChip({ name, colour, note }, state, ...extras) {
  const dot = make("span", "sd-dot");
  dot.style.background = colour;
  const chip = make("button", `sd-option sd-${state}`, extras[0] ?? "", dot, make("span", "sd-name", name), extras[1] ?? "");
  return Object.assign(chip, { type: "button", tabIndex: -1, title: note });
}

const quoteNames = names => names.map(name => `"${name}"`).join(", ");

function describeState(row, list) {
  if (row.isEdited && (row.isDone || row !== list.rows[list.cursor])) return "changed, not accepted";
  if (!row.isDone) return "";
  if (list.outbox.isWaiting(row.decision)) return "saving…";
  const fitsNone = !row.options.some(option => option.isOn);
  return `${fitsNone ? "fits no cluster, " : ""}${row.decision ? "saved" : "reviewed"}`;
}

// Return a row's element, which is filled again only if something in it has changed.
function drawRow(row, list) {
  const isCurrent = row === list.rows[list.cursor];
  const state = describeState(row, list);
  const clusters = row.options.map(option => list.describe(option.cluster));
  const locks = list.listChangedLocks(row);
  const signature = JSON.stringify([row.options, clusters, isCurrent, row.isSelected, state, locks, describeRows(row)]);
  const element = (row.element ??= Object.assign(make("div", "sd-item"), { row }));
  if (element.signature === signature) return element;
  element.signature = signature;
  element.setAttribute("aria-current", isCurrent);
  element.classList.toggle("sd-selected", Boolean(row.isSelected));
  element.classList.toggle("sd-done", row.isDone && !row.isEdited);
  const [first, second] = listClusters(row);
  const main = list.data.showsMain && second !== undefined ? first : undefined;
  const chips = row.options.flatMap((option, index) => {
    if (!clusters[index] || (!option.isOn && row.isDone && !isCurrent)) return [];
    const key = isCurrent && index < 9 ? make("kbd", "", `${index + 1}`) : "";
    const giver = option.isOn ? make("small", "", `${option.cluster === main ? "main, " : ""}${row.decision ? "you" : option.giver}`) : "";
    const chip = makeChip(clusters[index], option.isOn ? "on" : "guess", key, giver);
    chip.setAttribute("aria-pressed", option.isOn);
    return Object.assign(chip, { optionIndex: index });
  });
  const box = Object.assign(make("input", ""), { type: "checkbox", tabIndex: -1, checked: Boolean(row.isSelected), ariaLabel: "Select" });
  const facts = make("span", "sd-quiet sd-item-facts", [state, describeRows(row)].filter(Boolean).join(" · "));
  const accept = Object.assign(make("button", "sd-accept", "Accept"), { type: "button", tabIndex: -1 });
  const warning = locks.length ? make("span", "sd-lock-warning", `This changes the locked ${quoteNames(locks)}, for this text only.`) : "";
  const options = make("div", "sd-options", ...chips, warning, isCurrent || row.isEdited ? accept : "");
  element.replaceChildren(box, make("div", "sd-item-text", row.text), facts, options);
  return element;
}

function describeRows({ nRows, nAllRows }) {
  const all = `${nAllRows.toLocaleString("en")} row${nAllRows > 1 ? "s" : ""}`;
  return nRows === nAllRows ? all : `${all}, ${nRows.toLocaleString("en")} in the filter`;
}

function buildFrame(root) {
  const finder = Object.assign(make("input", "sd-finder"), {
    placeholder: "Type to find or make a cluster",
    ariaLabel: "Find a cluster",
    autocomplete: "off",
    spellcheck: false,
    value: memory.letters,
  });
  const [matches, status] = [make("div", "sd-matches"), make("span", "sd-quiet sd-status")];
  const [items, end] = [make("div", "sd-items"), make("div", "sd-quiet sd-end")];
  const keys = make("div", "sd-keys", ...KEYS.map(([key, action]) => Object.assign(make("span", "", make("kbd", "", key), ` ${action}`), { key })));
  status.role = "status";
  root.replaceChildren(make("div", "sd-finding-line", finder, matches, status), items, keys);
  root.parts = { finder, matches, status, items, end };
  if (memory.letters) finder.focus();
}

function drawMatches({ matches, finder }, list) {
  const letters = finder.value;
  if (!letters.trim()) return matches.replaceChildren();
  const chips = list.findClusters(letters).slice(0, MAX_MATCHES).map((cluster, index) => {
    const isChosen = index === memory.match;
    return Object.assign(makeChip(cluster, isChosen ? "on" : "guess", isChosen ? make("kbd", "", "Enter") : ""), { cluster: cluster.key });
  });
  const hint = chips.length ? make("span", "sd-quiet", make("kbd", "", "Tab"), " takes it and stays") : "";
  const creation = list.canCreate(letters) && makeChip({ name: `New: ${nameOfTyped(letters)}`, colour: "#8a949e", note: "For seeds, type Name: word, word" }, "guess", make("kbd", "", "Shift+Enter"));
  matches.replaceChildren(...chips, creation ? Object.assign(creation, { creates: true }) : "", hint);
}

function describeStatus(list) {
  const nWaiting = list.outbox.waiting.length;
  const nSelected = list.rows.filter(row => row.isSelected).length;
  const nEdited = list.rows.filter(row => row.isEdited && !list.targets.includes(row)).length;
  const settled = nEdited ? `${nEdited} changed but not accepted` : "All saved";
  const saving = nWaiting ? `Saving ${nWaiting}…` : settled;
  if (nWaiting && list.data.error) return `Not saved, trying again. ${list.data.error}`;
  if (nSelected) return `${nSelected} selected: the keys code them all. Esc clears. ${saving}`;
  return `${list.data.nInQueue.toLocaleString("en")} in this queue · ${saving}`;
}

function draw(parts, list, scrolls) {
  const { items, end, status } = parts;
  const hasMore = list.data.nInQueue > list.data.items.length;
  end.textContent = hasMore ? "More are on their way…" : "That is the end of this queue.";
  const wanted = [...list.rows.map(row => drawRow(row, list)), end];
  const stays = new Set(wanted);
  for (const child of [...items.children]) if (!stays.has(child)) child.remove();
  wanted.forEach((element, index) => items.children[index] === element || items.insertBefore(element, items.children[index] ?? null));
  status.textContent = describeStatus(list);
  status.classList.toggle("sd-error", Boolean(list.outbox.waiting.length && list.data.error));
  drawMatches(parts, list);
  if (!scrolls) return;
  // The present text keeps its place on screen, below a glimpse of the last one.
  const above = list.rows[list.cursor - 1]?.element.offsetHeight ?? 0;
  items.scrollTop = wanted[list.cursor].offsetTop - Math.min(above, 70);
}

function findLastSeen({ items }, list) {
  const bottom = items.scrollTop + items.clientHeight;
  return list.rows.findLastIndex(({ element }) => element?.isConnected && element.offsetTop < bottom);
}

function clearFinder(finder) {
  finder.value = memory.letters = "";
  memory.match = 0;
  finder.blur(); // Ctrl+Z in a field would undo its typing, and not the decision.
}

function takeCluster(list, finder, cluster, accepts) {
  clearFinder(finder);
  list.set(cluster, true, !accepts);
  if (accepts) list.accept();
}

function createCluster(list, finder) {
  const typed = finder.value.trim();
  if (!list.canCreate(typed)) return;
  list.typedClusters.push(typed);
  takeCluster(list, finder, typed, true);
}

// Return what a key does while letters are being typed, or undefined if it only edits them.
function findFinderCommand(event, list, finder) {
  const matches = list.findClusters(finder.value).slice(0, MAX_MATCHES);
  // Letters that match nothing stay, but selected, so that the next ones replace them.
  const take = accepts => () => (matches.length ? takeCluster(list, finder, matches[memory.match].key, accepts) : finder.select());
  const step = by => () => (memory.match = Math.max(0, Math.min(memory.match + by, matches.length - 1)));
  return {
    Enter: event.shiftKey ? () => createCluster(list, finder) : take(true),
    Tab: take(false),
    Escape: () => clearFinder(finder),
    ArrowDown: step(1),
    ArrowUp: step(-1),
  }[event.key];
}

function findListCommand({ key, shiftKey }, list, finder) {
  if (/^[1-9]$/.test(key)) return () => list.toggleOption(key - 1);
  return {
    Enter: () => list.accept(),
    0: () => list.acceptAs([]),
    "=": () => list.lastClusters && list.acceptAs(list.lastClusters),
    Backspace: () => list.removeLast(),
    Delete: () => list.removeLast(),
    " ": () => list.rows[list.cursor] && (list.rows[list.cursor].isSelected = !list.rows[list.cursor].isSelected),
    ArrowDown: () => list.move(1, shiftKey),
    ArrowUp: () => list.move(-1, shiftKey),
    Escape: () => list.selectAll(false),
    // A name that starts with a digit is found after this key.
    "/": () => ((finder.value = " "), finder.focus()),
  }[key];
}

// Return whether a key press is meant for something else, such as a text field or a dialog.
function isForAnotherControl({ target, key }, root) {
  if (document.querySelector('[role="dialog"], [data-testid="stPopoverBody"]')) return true;
  if (root.contains(target)) return false;
  if (target.matches("textarea, select, input:not([type=checkbox], [type=radio])")) return true;
  // These keys work a control that the user has reached with Tab.
  return ["Enter", " "].includes(key) && target.matches(":is(a, button, summary, input):focus-visible") && memory.hasTabbed;
}

// A menu keeps the focus when it closes, and would take the keys that are meant for the list.
function releaseClosedMenu() {
  const menu = document.querySelector('[role="combobox"][aria-expanded="true"]');
  if (menu !== memory.openMenu && !memory.openMenu?.closest('[data-testid="stPopoverBody"]')) memory.openMenu?.blur();
  memory.openMenu = menu;
}

function handleKey(event, root, list) {
  const { finder } = root.parts;
  if (event.key === "Tab" && !finder.value) memory.hasTabbed = true;
  if (!event.key || event.isComposing || isForAnotherControl(event, root)) return false;
  memory.keyAt = performance.now();
  // What is typed just after Undo is meant for the text that Undo brings back.
  if ((memory.undoing || memory.heldClicks.length) && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    event.stopImmediatePropagation();
    if (!event.repeat) memory.heldKeys.push({ key: event.key, shiftKey: event.shiftKey });
    return false;
  }
  const hasModifier = (event.ctrlKey && !event.getModifierState("AltGraph")) || event.metaKey;
  let command = finder.value ? findFinderCommand(event, list, finder) : findListCommand(event, list, finder);
  if (hasModifier) command = event.key === "a" && !finder.value && (() => list.selectAll(true));
  if (command) {
    event.preventDefault();
    event.stopImmediatePropagation();
    // A key that is held down would accept texts that nobody has read.
    if (!event.repeat || event.key.startsWith("Arrow")) command();
    return true;
  }
  if (!hasModifier && (event.key.length === 1 || ["Dead", "Process"].includes(event.key))) {
    event.stopImmediatePropagation(); // Streamlit has shortcuts of its own on some letters.
    finder.focus();
  }
  return false;
}

function replayKey(press, list, finder) {
  const command = finder.value ? findFinderCommand(press, list, finder) : findListCommand(press, list, finder);
  if (command) return command();
  if (press.key === "Backspace") finder.value = finder.value.slice(0, -1);
  if (press.key.length === 1) finder.value += press.key;
  Object.assign(memory, { letters: finder.value, match: 0 });
  if (finder.value) finder.focus();
}

function handleClick({ target, shiftKey, detail }, list, finder) {
  const chip = target.closest(".sd-option");
  const row = target.closest(".sd-item")?.row;
  const key = target.closest(".sd-keys > span")?.key;
  if (chip?.creates) return createCluster(list, finder);
  if (chip && !row) return takeCluster(list, finder, chip.cluster, true);
  if (key === "Ctrl+Z") return document.querySelector(".st-key-repeatable-history-Undo button")?.click();
  if (key) return findListCommand({ key: key === "Space" ? " " : key }, list, finder)?.();
  if (!row) return;
  if (target.matches(".sd-accept")) return detail < 2 && list.accept(row.isSelected ? list.targets : [row]);
  const [from, to] = [list.cursor, list.rows.indexOf(row)].sort((a, b) => a - b);
  list.cursor = list.rows.indexOf(row);
  if (shiftKey) list.rows.slice(from, to + 1).forEach(other => (other.isSelected = true));
  else if (target.type === "checkbox") row.isSelected = !row.isSelected;
  else if (chip) {
    const { cluster, isOn } = row.options[chip.optionIndex];
    list.set(cluster, !isOn, false, row.isSelected ? list.targets : [row]);
  }
}

// Leaving the page drops the input that Python has not read, and Undo must mean the last decision.
// So such a click waits until all is stored.
function holdClickWhileSaving(event, outbox) {
  const control = event.target.closest('a[data-testid="stPageLink-NavLink"], .st-key-history button');
  if (!control) return;
  if (!outbox.waiting.length) {
    if (control.matches("button")) memory.undoing = { step: memory.list.data.step, at: performance.now() };
    return;
  }
  event.preventDefault();
  event.stopImmediatePropagation();
  memory.heldClicks.push(control);
}

export default ({ data, parentElement, setStateValue }) => {
  const root = parentElement.querySelector(".sd-coder");
  const outbox = (memory.outboxes[data.study] ??= new Outbox(data.study));
  outbox.transmit = content => setStateValue("outbox", content);
  // After a visit to another page, the texts that were on screen may have changed.
  const isNew = memory.queue !== data.queue || memory.hasLeft;
  if (isNew) Object.assign(memory, { queue: data.queue, list: new CodingList(outbox), letters: "", match: 0, hasTabbed: false, hasLeft: false, nPassed: 0, undoing: null, heldKeys: [] });
  const isRebuilt = isNew || !root.parts;
  if (isRebuilt) buildFrame(root);
  const [{ list }, { parts }] = [memory, root];
  const [before, top] = [list.rows[list.cursor], list.rows[list.cursor]?.element?.getBoundingClientRect().top];
  list.update(data, isNew ? -1 : findLastSeen(parts, list), performance.now() - memory.keyAt < TYPING_MS);
  const hasMoved = isRebuilt || before !== list.rows[list.cursor];
  draw(parts, list, hasMoved);
  if (!hasMoved && before) parts.items.scrollTop += before.element.getBoundingClientRect().top - top;
  if (!outbox.waiting.length) memory.heldClicks.splice(0).forEach(control => control.click());

  // Texts that were passed over stay at the head of the server's queue, so it must send more.
  function askForMore() {
    const isNearEnd = list.rows.length - Math.max(list.cursor, findLastSeen(parts, list)) < MIN_ROWS_AHEAD;
    const count = list.rows.filter(row => !row.decision).length;
    if (isNearEnd && data.nInQueue > data.items.length && count > memory.nPassed && count >= data.items.length) {
      memory.nPassed = count;
      setStateValue("passed", { queue: data.queue, count });
    }
  }

  replaceListener("keydown", event => root.isConnected && handleKey(event, root, list) && draw(parts, list, true));
  replaceListener("click", event => {
    if (event.isTrusted && event.detail) memory.hasTabbed = false;
    if (root.isConnected) holdClickWhileSaving(event, outbox);
  });
  root.onclick = event => {
    const cursor = list.cursor;
    handleClick(event, list, parts.finder);
    draw(parts, list, false);
    if (cursor !== list.cursor) list.rows[list.cursor]?.element.scrollIntoView({ block: "nearest" });
  };
  parts.finder.oninput = () => {
    Object.assign(memory, { letters: parts.finder.value, match: 0 });
    if (!parts.finder.value) parts.finder.blur();
    drawMatches(parts, list);
  };

  function releaseKeys() {
    if (memory.heldClicks.length || !(memory.undoing || memory.heldKeys.length)) return;
    const isIdle = document.querySelector('[data-test-script-state="notRunning"]');
    const isOver = !memory.undoing || memory.undoing.step !== data.step || performance.now() - memory.undoing.at > MAX_UNDO_MS;
    if (!isIdle || !isOver) return;
    memory.undoing = null;
    memory.heldKeys.splice(0).forEach(press => replayKey(press, list, parts.finder));
    draw(parts, list, true);
  }

  const page = location.pathname;
  const tick = () => {
    memory.hasLeft ||= location.pathname !== page;
    if (!root.isConnected) return;
    outbox.resendIfOverdue();
    releaseClosedMenu();
    releaseKeys();
    askForMore();
  };
  tick();
  clearInterval(memory.timer);
  memory.timer = setInterval(tick, 100);
};
