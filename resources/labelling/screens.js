// What is on show: the welcome, the briefing, an item or the finish.

const view = { screen: "welcome", place: 0, isRaw: false };

const currentItem = () => page.items[view.place];

function fillIn() {
  document.title = `${page.words.title} · ${page.words.person}`;
  for (const element of all("[data-word]")) element.textContent = page.words[element.dataset.word];
  for (const element of all(".guideline")) {
    showText(element, page.guideline, { ifEmpty: "There is no guideline. Use your judgement." });
  }
  byId("answer-count").textContent = counted(page.items.length, "answer");
  byId("progress").max = page.items.length;
  byId("note").maxLength = page.longestNote;
}

function showScreen(name) {
  view.screen = name;
  for (const section of all("main > section")) section.hidden = section.id !== name;
  byId("top").hidden = name === "welcome" || name === "briefing";
  showWork();
  window.scrollTo(0, 0);
  focusHeading();
}

// A screen reader then starts at the top, and a held Enter cannot press a button again.
function focusHeading() {
  byId(view.screen).querySelector("h1").focus({ preventScroll: true });
}

function showItem(place) {
  view.place = place;
  const { turns = [], turnsCaption = "", goal, reference, isCutOff } = currentItem();
  byId("place").textContent = `Answer ${place + 1} of ${page.items.length}`;
  byId("earlier").hidden = turns.length === 0;
  // A system message alone is mostly the same for every item, so it begins folded.
  byId("earlier").open = turns.some((turn) => !turn.isSystem);
  byId("turns-caption").textContent = turnsCaption;
  byId("goal-card").hidden = !goal;
  byId("reference-card").hidden = !reference;
  byId("cut-off").hidden = !isCutOff;
  showTexts();
  say("");
  showScreen("item");
  showWhetherMoreFollows();
}

function showTexts() {
  const item = currentItem();
  const { isRaw } = view;
  for (const name of ["goal", "question", "reference"]) {
    if (item[name]) showText(byId(name), item[name], { isRaw });
  }
  showText(byId("answer"), item.answer, { isRaw, ifEmpty: "The answer is empty." });
  byId("turns").replaceChildren();
  for (const turn of item.turns ?? []) {
    const text = built({ tag: "div", style: "text", holds: [] });
    text.translate = false;
    showText(text, turn.text, { isRaw });
    byId("turns").append(built({ tag: "h2", holds: [turn.speaker] }), text);
  }
  byId("raw").textContent = isRaw ? "Show formatted text" : "Show raw text";
}

// The buttons cover the foot of the window, where a long answer could seem to end.
function showWhetherMoreFollows() {
  const end = byId("answer-end").getBoundingClientRect().top;
  byId("more").hidden = end <= byId("controls").getBoundingClientRect().top;
}

// Brings all that depends on the labels up to date.
function showWork() {
  const done = work.count();
  const total = page.items.length;
  const unsent = work.unsentCount();
  byId("not-stored").hidden = work.isStored;
  for (const element of all(".if-stored")) element.hidden = !work.isStored;
  byId("progress").value = done;
  byId("progress-words").textContent = `${done} of ${total} labelled`;
  byId("unsent").textContent = unsent ? `${unsent} unsent` : "";

  byId("so-far").hidden = done === 0;
  byId("so-far").textContent = `Welcome back. You have labelled ${done} of ${total}.`;
  byId("begin").textContent = done ? "I understand, go on" : "I understand, begin";

  const { label, note } = work.of(currentItem().key);
  for (const button of all("[data-label]")) {
    button.setAttribute("aria-pressed", button.dataset.label === label);
  }
  if (byId("note").value !== note) byId("note").value = note;
  byId("back").disabled = view.place === 0;
  byId("next").setAttribute("aria-disabled", !label); // it can still be pressed, to say why not

  const tally = LABELS.map((each) => `${work.count([each])} ${page.words[each].toLowerCase()}`);
  byId("tally").textContent = `You have labelled ${counted(done, "answer")}: ${tally.join(", ")}.`;
  byId("all-saved").hidden = unsent > 0;
}

function say(message) {
  byId("status").textContent = message;
}

function openDialog(id) {
  byId(id).showModal();
  const body = byId(id).querySelector(".dialog-body");
  body.scrollTop = 0;
  body.focus();
}
