// The file that "Send back" saves. formats/returned_labels.py reads it.

const MOST_FILE_BYTES = 16 * 1024 ** 2;

function writtenChange({ by, at }) {
  return { browser_id: by, changed_at: new Date(at).toISOString() };
}

function readChange({ browser_id, changed_at }) {
  return { by: browser_id, at: Date.parse(changed_at) };
}

function returnedText() {
  const labels = [...work.entries.keys()].sort().map((key) => {
    const entry = work.of(key);
    const inTheFile = { key, label: entry.label, note: entry.note, ...writtenChange(entry) };
    if (entry.replaces.length) inTheFile.replaces = entry.replaces.map(writtenChange);
    return inTheFile;
  });
  const file = {
    format: page.file.format,
    version: page.file.version,
    page_id: page.id,
    person: page.person,
    labels,
  };
  // Short lines survive being pasted into a mail.
  return `${JSON.stringify(file, null, 1)}\n`;
}

function returnedName() {
  return `${page.file.stem}-${work.count()}-of-${page.items.length}${page.file.suffix}`;
}

function saveFile(name, text) {
  const link = document.createElement("a");
  // It is never revoked: a browser may ask where to save, and read it only then.
  link.href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  link.download = name;
  link.click();
}

// Takes over the labels of a saved file, but for those changed here since. Returns the problem,
// or "" if there was none.
async function restoreFrom(chosenFile) {
  const notOurs = `That is not a file that “Send back” saved. Look for a name that ends in ${page.file.suffix}.`;
  if (chosenFile.size > MOST_FILE_BYTES) return notOurs;
  let file, entries;
  try {
    file = JSON.parse(await chosenFile.text());
    entries = file.labels.map(({ key, label, note, replaces = [], ...rest }) => {
      return { key, label, note, ...readChange(rest), replaces: replaces.map(readChange), change: 0 };
    });
  } catch {
    return notOurs;
  }
  const isSound = (entry) => isEntry(entry) && typeof entry.key === "string";
  if (file.format !== page.file.format || !entries.every(isSound)) return notOurs;
  if (file.page_id !== page.id) {
    return "That file belongs to another page, so its labels do not fit these answers.";
  }
  work.refresh();
  for (const { key, ...entry } of entries) work.takeOver(key, entry);
  return "";
}
