// Hold the rows of the list, and what each command does to them. Nothing here touches the page.
//
// A row is one different text. Its options are the clusters that it has, then our guesses, then any
// that the user found by name; each is on or off. A cluster is known by its key, or by what was
// typed for it until the server has made it.

const MAX_ROWS_BEHIND = 100;

const fold = text => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().trim().replace(/\s+/g, " ");
// Return the clusters that a row has, the main one first.
const listClusters = ({ options }) =>
  options.filter(({ isOn }) => isOn).sort((a, b) => Boolean(b.isMain) - Boolean(a.isMain)).map(({ cluster }) => cluster);
const nameOfTyped = typed => typed.split(":")[0].trim();

class CodingList {
  constructor(outbox) {
    Object.assign(this, { outbox, rows: [], cursor: 0, typedClusters: [], lastClusters: null });
  }

  // Take the server's newest queue. The rows up to `lastSeen` stay exactly as they are, or a key
  // could accept clusters that the user has not seen. Only a training or a change made elsewhere
  // renews them, and even that spares the next two while the user `isTyping`.
  update(data, lastSeen, isTyping) {
    const isRenewed = this.data !== undefined && this.data.basis !== data.basis;
    this.data = data;
    const inForce = new Set(data.inForce);
    this.outbox.confirm(new Set([...inForce, ...data.undone]));
    const sent = this.outbox.waiting.flatMap(({ texts }) => texts);
    this.typedClusters = this.typedClusters.filter(typed => sent.some(text => text.clusters.includes(typed)));
    const firstUndone = this.followHistory(inForce);
    if (firstUndone) this.lastClusters = null;
    const current = firstUndone ?? this.rows[this.cursor];

    const itemById = new Map(data.items.map(item => [item.id, item]));
    const isSpared = index => isTyping && [0, 1].includes(index - this.cursor);
    const lastTouched = this.rows.findLastIndex(row => row.decisions.length || row.isSelected || row.isEdited);
    const kept = this.rows.slice(0, Math.max(lastSeen, lastTouched, this.cursor) + 1).filter((row, index) => {
      const item = itemById.get(row.id);
      if (row.decision) {
        // A text that fitted no cluster is open again once there is a new one.
        const hasComeBack = inForce.has(row.decision) && item && !item.isReviewed && row !== current;
        return !hasComeBack && index >= this.cursor - MAX_ROWS_BEHIND;
      }
      if (!isRenewed || row.isEdited || isSpared(index)) return true;
      if (item) Object.assign(row, this.makeRow(item), { decisions: row.decisions });
      return item !== undefined;
    });
    const nAbove = this.rows.slice(0, this.cursor).filter(row => kept.includes(row)).length;
    const taken = new Set([...kept, ...sent].map(row => row.id));
    this.rows = [...kept, ...data.items.filter(item => !taken.has(item.id)).map(item => this.makeRow(item))];
    this.cursor = kept.includes(current) ? kept.indexOf(current) : nAbove;
  }

  // Show each row as its newest decision that is in force has it. Return the first that lost one.
  followHistory(inForce) {
    let firstUndone = null;
    for (const row of this.rows) {
      const newest = row.decisions.findLast(({ id }) => inForce.has(id) || this.outbox.isWaiting(id));
      if (newest?.id === row.decision) continue;
      if (row.decision && !inForce.has(row.decision)) firstUndone ??= row;
      const options = structuredClone(newest?.options ?? row.firstOptions);
      Object.assign(row, { decision: newest?.id, options, isDone: Boolean(newest) || row.isReviewed, isEdited: false });
    }
    return firstUndone;
  }

  makeRow(item) {
    const options = [
      ...item.given.map(([cluster, giver]) => ({ cluster, giver, isOn: true })),
      ...item.candidates.slice(0, this.data.nGuesses).map(cluster => ({ cluster, giver: "you", isOn: false })),
    ];
    return { ...item, options, firstOptions: structuredClone(options), decisions: [], isDone: item.isReviewed };
  }

  findByName(name) {
    return this.data.clusters.find(cluster => fold(cluster.name) === fold(name));
  }

  // Return a cluster's name and colour, or undefined if it has been removed.
  describe(cluster) {
    if (typeof cluster === "number") return this.data.clusters.find(({ key }) => key === cluster);
    const name = nameOfTyped(cluster);
    return this.findByName(name) ?? { key: cluster, name, colour: "#8a949e", note: "" };
  }

  // List the clusters that some first letters could mean: by the start of the name, then by the
  // start of any word, and among equals the likeliest for the present text.
  findClusters(letters) {
    const wanted = fold(nameOfTyped(letters));
    const likeliest = this.rows[this.cursor]?.candidates ?? [];
    const rankName = name => {
      const words = name.split(/[^\p{L}\p{N}]+/u);
      const tests = [name === wanted, name.startsWith(wanted), words.some(word => word.startsWith(wanted)), name.includes(wanted)];
      return tests.indexOf(true);
    };
    const rankKey = key => (likeliest.includes(key) ? likeliest.indexOf(key) : likeliest.length);
    return [...this.data.clusters, ...this.typedClusters.map(typed => this.describe(typed))]
      .map(cluster => ({ ...cluster, rank: rankName(fold(cluster.name)) }))
      .filter(({ rank }) => rank >= 0)
      .sort((a, b) => a.rank - b.rank || rankKey(a.key) - rankKey(b.key));
  }

  canCreate(typed) {
    const name = fold(nameOfTyped(typed));
    const taken = [...this.data.clusters.map(cluster => cluster.name), ...this.data.headings, ...this.typedClusters.map(nameOfTyped)];
    return name !== "" && !taken.some(other => fold(other) === name);
  }

  // List the locked clusters that a row joins or leaves, compared with how it came from the server.
  listChangedLocks(row) {
    const listLocks = options => {
      const locks = listClusters({ options }).map(cluster => this.describe(cluster)?.lock);
      return { all: locks, main: this.data.showsMain ? locks[0] : undefined };
    };
    const [before, after] = [row.firstOptions, row.options].map(listLocks);
    const hasChanged = lock =>
      before.all.includes(lock) !== after.all.includes(lock) || (before.main === lock) !== (after.main === lock);
    return [...new Set([...before.all, ...after.all])].filter(lock => lock && hasChanged(lock));
  }

  // The commands apply to the selected rows, or else to the present one.
  get targets() {
    const selected = this.rows.filter(row => row.isSelected);
    return selected.length ? selected : this.rows.slice(this.cursor, this.cursor + 1);
  }

  // Turn a cluster on or off. One that is turned on becomes the main one, unless it only `adds`.
  set(cluster, isOn, adds = false, rows = this.targets) {
    for (const row of rows) {
      const isSame = option => this.describe(option.cluster)?.key === this.describe(cluster)?.key;
      if (isOn && !row.options.some(isSame)) row.options.push({ cluster, giver: "you" });
      for (const option of row.options) {
        if (isSame(option)) option.isOn = isOn;
        if (isOn && !adds) option.isMain = isSame(option);
      }
      row.isEdited = true;
    }
  }

  toggleOption(index) {
    const option = this.rows[this.cursor]?.options[index];
    if (option) this.set(option.cluster, !option.isOn);
  }

  removeLast() {
    const option = this.rows[this.cursor]?.options.findLast(({ isOn }) => isOn);
    if (option) this.set(option.cluster, false);
  }

  acceptAs(clusters) {
    for (const row of this.targets) row.options.forEach(option => (option.isOn = false));
    clusters.forEach((cluster, index) => this.set(cluster, true, index > 0));
    this.accept();
  }

  accept(rows = this.targets) {
    if (!rows.length) return;
    const decision = this.outbox.add(rows.map(row => ({ id: row.id, clusters: listClusters(row) })));
    this.lastClusters = listClusters(rows.at(-1));
    for (const row of rows) {
      row.decisions.push({ id: decision, options: structuredClone(row.options) });
      Object.assign(row, { decision, isDone: true, isSelected: false, isEdited: false });
    }
    const first = this.rows.indexOf(rows[0]);
    const next = this.rows.findIndex((row, index) => index > first && !row.decision);
    this.cursor = next < 0 ? this.rows.length : next;
  }

  move(step, selects = false) {
    const from = this.cursor;
    this.cursor = Math.max(0, Math.min(this.cursor + step, this.rows.length - 1));
    if (selects) for (const row of [this.rows[from], this.rows[this.cursor]]) if (row) row.isSelected = true;
  }

  selectAll(isSelected) {
    for (const row of this.rows) row.isSelected = isSelected && !row.isDone;
  }
}
