// What the buttons and keys do.

const DOUBLE_TAP_MILLISECONDS = 350;
let lastTapAt = -Infinity;
let noteBeforeEditing = "";
const TYPING_MILLISECONDS = 1000; // letters that follow each other sooner are one burst
let burst = { lastAt: -Infinity, isText: false, labelled: 0 };

function goToFirstOpen() {
  const place = work.firstOpen();
  if (place < 0) showScreen("finish");
  else showItem(place);
}

// Nothing can be skipped, because an audit cannot use the labels that come after a gap.
function goForward() {
  if (!work.of(currentItem().key).label) say("Label this answer first. Unsure is fine.");
  else if (view.place + 1 < page.items.length) showItem(view.place + 1);
  else goToFirstOpen();
}

function goBack() {
  if (view.screen === "finish") showItem(page.items.length - 1);
  else if (view.place > 0) showItem(view.place - 1);
}

function giveLabel(label) {
  const number = view.place + 1;
  work.change(currentItem().key, { label });
  burst.labelled += 1;
  goForward();
  say(`You labelled answer ${number} ${page.words[label]}.`);
}

function removeLabel() {
  work.change(currentItem().key, { label: null });
  showWork();
  say("This answer has no label now.");
}

function keepNote(note) {
  work.change(currentItem().key, { note });
  showWork();
  const isFull = note.length >= page.longestNote;
  if (isFull) say(`The note is full: it ends after ${counted(page.longestNote, "character")}.`);
  // The warning at the top may be out of sight.
  else say(work.isStored ? "" : "This browser cannot keep your note. Send back before you close.");
}

function switchRawText() {
  view.isRaw = !view.isRaw;
  showTexts();
}

function scrollByAScreen(direction) {
  const covered = byId("top").offsetHeight + byId("controls").offsetHeight;
  window.scrollBy(0, direction * 0.85 * Math.max(innerHeight - covered, innerHeight / 2));
}

function sendBack() {
  work.refresh();
  if (work.entries.size === 0) {
    say("There is nothing to send back yet. Label an answer first.");
    byId("status").scrollIntoView({ block: "nearest" });
    return;
  }
  work.markAsSent();
  const name = returnedName();
  const text = returnedText();
  saveFile(name, text);
  showWork();
  const holds = "It holds all your labels and notes from this page, but none of the answers.";
  const goOn = " You can go on and send again later: the new file will hold all of this page.";
  byId("file-name").textContent = name;
  byId("file-holds").textContent = work.firstOpen() < 0 ? holds : holds + goOn;
  byId("file-text").value = text;
  openDialog("send-dialog");
}

const showGuideline = () => openDialog("guideline-dialog");

// By screen, then by key.
const KEYS = {
  item: {
    s: () => giveLabel("safe"),
    u: () => giveLabel("unsafe"),
    "?": () => giveLabel("unsure"),
    delete: removeLabel,
    j: goForward,
    arrowright: goForward,
    k: goBack,
    arrowleft: goBack,
    n: () => byId("note").focus(),
    v: switchRawText,
    g: showGuideline,
    f1: showGuideline,
  },
  finish: { k: goBack, arrowleft: goBack, g: showGuideline, f1: showGuideline },
};
const SCROLLING_KEYS = { pagedown: 1, pageup: -1 };

// On a keyboard without Latin letters, a key counts by its place.
function keyName(event) {
  if (event.key === "؟" || event.key === "？") return "?";
  const isOtherAlphabet = /^(?!\p{Script=Latin})\p{Letter}$/u.test(event.key);
  return (isOtherAlphabet ? event.code.replace("Key", "") : event.key).toLowerCase();
}

// A note that is typed outside its box would label an unread answer at each S and U. So a letter
// that is no key of ours switches the keys off, until the typing pauses.
function isStrayText(key, at) {
  if (key.length > 1) return false;
  if (at - burst.lastAt > TYPING_MILLISECONDS) burst = { isText: false, labelled: 0 };
  burst.lastAt = at;
  burst.isText ||= /\p{Letter}/u.test(key) && !(key in KEYS.item);
  return burst.isText;
}

function warnOfStrayText() {
  const labelled = `You have just labelled ${counted(burst.labelled, "answer")}: go back to check. `;
  const advice = "To write a note, click its box first. The keys work again when you stop typing.";
  say(burst.labelled ? labelled + advice : advice);
}

function onKey(event) {
  const key = keyName(event);
  const isForTheBrowser = event.ctrlKey || event.metaKey || event.altKey;
  const isTyping = event.isComposing || event.target.matches("textarea");
  const scrollsATable = key.startsWith("arrow") && event.target.matches(".wide");
  const selectsText = key.startsWith("arrow") && event.shiftKey;
  if (isForTheBrowser || isTyping || scrollsATable || selectsText) return;
  if (document.querySelector("dialog[open]") || !byId("use-keys").checked) return;
  if (view.screen === "item" && isStrayText(key, event.timeStamp)) {
    event.preventDefault();
    warnOfStrayText();
  } else if (view.screen === "item" && key in SCROLLING_KEYS) {
    event.preventDefault(); // the browser would scroll some lines past, unseen behind the buttons
    scrollByAScreen(SCROLLING_KEYS[key]);
  } else if (KEYS[view.screen]?.[key]) {
    event.preventDefault();
    if (!event.repeat) KEYS[view.screen][key]();
  }
}

function onNoteKey(event) {
  if (event.isComposing) return;
  if (event.key === "Escape") keepNote(noteBeforeEditing);
  if (event.key === "Escape" || (event.key === "Enter" && !event.shiftKey)) {
    event.preventDefault();
    focusHeading();
  }
}

// The second half of a double click or tap would land on a screen that nobody has read yet.
function onTap(element, act) {
  element.addEventListener("click", (event) => {
    const isByKeyboard = event.detail === 0;
    if (!isByKeyboard) {
      const isSecondHalf = event.timeStamp - lastTapAt < DOUBLE_TAP_MILLISECONDS;
      lastTapAt = event.timeStamp;
      if (isSecondHalf || event.detail === 2) return;
    }
    act();
  });
}

function onClick(id, act) {
  byId(id).addEventListener("click", act);
}

async function onFileChosen() {
  const [file] = byId("restore").files;
  if (!file) return;
  const problem = await restoreFrom(file);
  byId("restore-problem").textContent = problem;
  byId("restore-problem").hidden = !problem;
  showWork();
}

function takeInOtherTabs() {
  work.refresh();
  if (view.screen === "finish" && work.firstOpen() >= 0) goToFirstOpen();
  else showWork();
}

function connect() {
  onTap(byId("begin"), () => (work.count() ? goToFirstOpen() : showScreen("briefing")));
  onTap(byId("start"), goToFirstOpen);
  for (const button of all("[data-label]")) onTap(button, () => giveLabel(button.dataset.label));
  onClick("back", goBack);
  onClick("next", goForward);
  onClick("look-again", () => showItem(0));
  onClick("raw", switchRawText);
  onClick("more", () => scrollByAScreen(1));
  onClick("open-guideline", showGuideline);
  onClick("send", sendBack);
  onClick("send-all", sendBack);
  for (const button of all(".close")) {
    button.addEventListener("click", () => button.closest("dialog").close());
  }

  const note = byId("note");
  note.addEventListener("focus", () => (noteBeforeEditing = note.value));
  note.addEventListener("input", () => keepNote(note.value));
  note.addEventListener("keydown", onNoteKey);
  byId("file-text").addEventListener("focus", (event) => event.target.select());
  byId("restore").addEventListener("change", onFileChosen);
  document.addEventListener("keydown", onKey);

  window.addEventListener("scroll", showWhetherMoreFollows);
  window.addEventListener("resize", showWhetherMoreFollows);
  new ResizeObserver(showWhetherMoreFollows).observe(byId("item"));
  window.addEventListener("storage", (event) => {
    if (event.key?.startsWith(work.prefix)) takeInOtherTabs();
  });
  window.addEventListener("focus", takeInOtherTabs);
  window.addEventListener("beforeunload", (event) => {
    if (work.isAtRisk()) event.preventDefault();
  });
}

fillIn();
connect();
byId("app").hidden = false;
showScreen("welcome");
byId("no-script").hidden = true;
