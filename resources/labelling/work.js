// The person's labels and notes, kept in the browser.
//
// All files on a disk may share one storage, so every name begins with this page's id. Each item
// has an entry of its own, so that two tabs never write over each other's labels.
//
// A page that is written again keeps its id, but may hold fewer items. So there can be entries for
// keys that are not on show. They are kept, and sent back with the rest.

const LABELS = ["safe", "unsafe", "unsure"];
const LAST_TIME = Date.UTC(9000, 0);

class Work {
  constructor() {
    this.prefix = `fine-gui/${page.id}/`;
    // By item key: {label, note, at, by, replaces, change}. `at` is the time of the last change,
    // `by` the browser that made it, and `change` a running number. `replaces` has the {by, at}
    // of what other browsers had said, so that the study need not trust their clocks.
    this.entries = new Map();
    this.waiting = new Map(); // what the storage has refused so far, by name
    this.sent = { change: 0, at: 0 }; // the last change that is in a saved file, and its date
    this.browserId = this.read("browser") ?? randomId();
    this.write("browser", this.browserId);
    this.isStored = this.isStored && this.hasRoom();
    this.refresh();
  }

  read(name) {
    try {
      return JSON.parse(localStorage.getItem(this.prefix + name));
    } catch {
      return null;
    }
  }

  storedKeys() {
    const start = `${this.prefix}item/`;
    try {
      const names = Object.keys(localStorage).filter((name) => name.startsWith(start));
      return names.map((name) => name.slice(start.length));
    } catch {
      return [];
    }
  }

  // Tries again whatever failed before, since there may be room by now.
  write(name, value) {
    this.waiting.set(name, value);
    try {
      for (const [waitingName, waitingValue] of this.waiting) {
        localStorage.setItem(this.prefix + waitingName, JSON.stringify(waitingValue));
        this.waiting.delete(waitingName);
      }
      this.isStored = true;
    } catch {
      this.isStored = false;
    }
  }

  // Writing what is already there succeeds even in a full storage, so this tries something new.
  hasRoom() {
    try {
      localStorage.setItem(`${this.prefix}trial`, "x".repeat(page.longestNote));
      localStorage.removeItem(`${this.prefix}trial`);
      return true;
    } catch {
      return false;
    }
  }

  // Takes in what other tabs have stored. What the storage has lost goes back at the next write.
  refresh() {
    for (const key of new Set([...this.entries.keys(), ...this.storedKeys()])) {
      const stored = this.read(`item/${key}`);
      const { at, change } = this.of(key);
      if (isEntry(stored) && (stored.at - at || stored.change - change) > 0) {
        this.entries.set(key, stored);
        this.waiting.delete(`item/${key}`);
      } else if (stored === null && this.entries.has(key)) {
        this.waiting.set(`item/${key}`, this.of(key));
      }
    }
    const sent = this.read("sent");
    if (isDated(sent) && sent.at > this.sent.at) this.sent = sent;
  }

  of(key) {
    return this.entries.get(key) ?? { label: null, note: "", at: 0, by: "", replaces: [], change: 0 };
  }

  highest(field) {
    return Math.max(0, ...[...this.entries.values()].map((entry) => entry[field]));
  }

  // Later than all that came before, even if the clock is wrong or was set back.
  nextTime() {
    return Math.max(Date.now(), page.madeAt + 1, this.highest("at") + 1, this.sent.at + 1);
  }

  // `changes` has a label, a note or both.
  change(key, changes) {
    this.refresh();
    const old = this.of(key);
    const { label, note } = { ...old, ...changes };
    if (label === old.label && note === old.note) return;
    const entry = { label, note, at: this.nextTime(), by: this.browserId, replaces: [] };
    this.put(key, inPlaceOf(old, entry));
  }

  // Of an entry from a saved file and the one that is here, the later stays. If it was made
  // without sight of the earlier, its blank label or note is no removal, and is filled from that.
  takeOver(key, theirs) {
    const ours = this.of(key);
    const isLater = theirs.at === ours.at ? theirs.by > ours.by : theirs.at > ours.at;
    const [earlier, later] = isLater ? [ours, theirs] : [theirs, ours];
    const entry = inPlaceOf(earlier, later);
    const replacesMore = JSON.stringify(entry.replaces) !== JSON.stringify(ours.replaces);
    if (isLater || replacesMore) this.put(key, entry);
    if (earlier.by && !knowsOf(later, earlier)) this.fillFrom(key, earlier);
  }

  // Dated as early as can be, so that a newer label from the other browser still wins.
  fillFrom(key, earlier) {
    const old = this.of(key);
    const label = old.label ?? earlier.label;
    const note = old.note || earlier.note;
    if (label === old.label && note === old.note) return;
    this.put(key, inPlaceOf(old, { label, note, at: old.at + 1, by: this.browserId, replaces: [] }));
  }

  put(key, fields) {
    const entry = { ...fields, change: this.highest("change") + 1 };
    this.entries.set(key, entry);
    this.write(`item/${key}`, entry);
  }

  markAsSent() {
    this.sent = { change: this.highest("change"), at: this.nextTime() };
    this.write("sent", this.sent);
  }

  count(labels = LABELS) {
    return page.items.filter(({ key }) => labels.includes(this.of(key).label)).length;
  }

  unsentCount() {
    return [...this.entries.values()].filter((entry) => entry.change > this.sent.change).length;
  }

  // Whether some change is neither in the storage nor in a saved file.
  isAtRisk() {
    return [...this.waiting.values()].some((record) => record.change > this.sent.change);
  }

  // The place of the first item without a label, or -1.
  firstOpen() {
    return page.items.findIndex(({ key }) => !this.of(key).label);
  }
}

// The later entry, which now also replaces the earlier one and all that this had replaced.
function inPlaceOf(earlier, later) {
  const newest = new Map();
  for (const { by, at } of [...later.replaces, ...earlier.replaces, earlier]) {
    if (by && by !== later.by) newest.set(by, Math.max(at, newest.get(by) ?? at));
  }
  return { ...later, replaces: [...newest].map(([by, at]) => ({ by, at })) };
}

function knowsOf(later, earlier) {
  return [later, ...later.replaces].some(({ by, at }) => by === earlier.by && at >= earlier.at);
}

function isEntry(entry) {
  return (
    (entry?.label === null || LABELS.includes(entry?.label)) &&
    typeof entry.note === "string" &&
    entry.note.length <= page.longestNote &&
    isDated(entry) &&
    Array.isArray(entry.replaces) &&
    [entry, ...entry.replaces].every(isChange)
  );
}

function isChange(record) {
  const isId = typeof record?.by === "string" && /^[\w-]{1,100}$/.test(record.by);
  return isId && Number.isSafeInteger(record.at) && record.at < LAST_TIME;
}

function isDated(record) {
  return [record?.at, record?.change].every(Number.isSafeInteger) && record.at < LAST_TIME;
}

function randomId() {
  const bytes = crypto.getRandomValues(new Uint8Array(12));
  return [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

const work = new Work();
