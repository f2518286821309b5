// A key changes the screen at once and joins an outbox. "Saved" shows only on the server's word.
const DIGITS = "1234567890";
const PINNED = 2; // the text on screen and the next, which no refit may swap
const POLL_MS = 1000;
const LONG_TEXT = 450;

/** Which text is up, what was done before it, and what the server has yet to confirm. */
class Desk {
  ahead = []; // cards to come
  trail = []; // {key, card, classId, name}, oldest first. A skip has no class
  stepsBack = 0;
  outbox = [];
  facts = null; // the server's last answer
  problem = "";
  outage = "";
  isOpen = true;
  #keys = []; // of the answers, in the order given
  #isSending = false;
  #timer;

  constructor(data, changed) {
    this.data = data;
    this.changed = changed;
  }

  get revisited() {
    return this.stepsBack ? this.trail.at(-this.stepsBack) : undefined;
  }

  get card() {
    return this.revisited?.card ?? this.ahead[0];
  }

  answer(kind, { id, name } = {}) {
    const card = this.card;
    const corrects = Boolean(this.stepsBack);
    if (corrects) this.stepsBack -= 1;
    else this.ahead.shift();
    const answer = { text_id: card.id, checksum: card.checksum, class_id: id, new_class: id ? "" : name };
    this.#note({ key: this.#post({ kind, corrects, ...answer }), card, classId: id, name });
  }

  /** A correction takes the place of the answer that it corrects, and an undo brings that back. */
  #note(step) {
    const place = this.trail.findIndex((each) => each.card.id === step.card.id);
    this.trail.splice(place < 0 ? this.trail.length : place, 1, { ...step, replaced: this.trail[place] });
    this.#keys.push(step.key);
  }

  undo() {
    const steps = new Map(this.trail.map((step) => [step.key, step]));
    const latest = steps.get(this.#keys.findLast((key) => steps.has(key)));
    if (!latest) return;
    this.#post({ kind: "undo", undoes: latest.key });
    this.#takeBack(latest);
  }

  #takeBack(step) {
    const place = this.trail.indexOf(step);
    if (step.replaced) {
      this.trail[place] = step.replaced;
      this.stepsBack = this.trail.length - place;
    } else {
      this.trail.splice(place, 1);
      this.ahead = [step.card, ...this.ahead.filter((card) => card.id !== step.card.id)];
      this.stepsBack = 0;
    }
  }

  unskip() {
    this.trail = this.trail.filter((step) => step.classId || step.name);
    this.stepsBack = 0;
    this.#post({ kind: "unskip" });
  }

  #post(stroke) {
    const key = crypto.randomUUID();
    this.outbox.push({ key, ...stroke });
    this.problem = "";
    queueMicrotask(() => this.sync());
    return key;
  }

  request(strokes) {
    const { path, project, isCheck } = this.data;
    const held = this.ahead.slice(0, PINNED).map((card) => card.id);
    return fetch(path, {
      method: "POST",
      keepalive: true,
      body: JSON.stringify({ project, isCheck, strokes, held, isFirst: !this.facts }),
    });
  }

  async sync() {
    if (this.#isSending) return;
    clearTimeout(this.#timer);
    this.#isSending = true;
    const strokes = [...this.outbox];
    try {
      const answer = await (await this.request(strokes)).json();
      this.outage = answer.error ?? "";
      if (!answer.error) this.#take(answer, strokes.length);
    } catch {
      this.outage = "The app does not answer. Start it again, and keep this tab open.";
    }
    this.#isSending = false;
    this.changed();
    if (this.outbox.length && !this.outage) this.sync();
    else if (this.isOpen || this.outbox.length) this.#timer = setTimeout(() => this.sync(), POLL_MS);
  }

  #take(answer, confirmed) {
    this.outbox.splice(0, confirmed);
    this.facts = answer;
    for (const step of answer.trail ?? []) this.#note(step);
    for (const [key, reason] of Object.entries(answer.refused)) {
      const step = this.trail.find((each) => each.key === key);
      this.problem = step ? `Not saved: “${step.card.text.slice(0, 60)}”. ${reason}` : reason;
      // The text on screen must not change under a person's fingers, so this one comes up later.
      const shown = this.revisited;
      this.trail = this.trail.flatMap((each) => (each === step ? (step.replaced ?? []) : each));
      this.stepsBack = this.trail.includes(shown) ? this.trail.length - this.trail.indexOf(shown) : 0;
    }
    const fresh = new Map([...answer.held, ...answer.cards].map((card) => [card.id, card]));
    const pinned = this.ahead.slice(0, PINNED).map((card, place) => {
      if (place > 0) return fresh.get(card.id) ?? card;
      return { ...card, guess: card.guess ?? fresh.get(card.id)?.guess };
    });
    const taken = new Set([...pinned.map((card) => card.id), ...this.outbox.map((s) => s.text_id)]);
    this.ahead = [...pinned, ...answer.cards.filter((card) => !taken.has(card.id))];
  }
}

function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

const folded = (name) => name.toLowerCase().replaceAll(/[\s_]+/g, " ").trim();

/** Draws a desk, and turns keys and clicks into its actions. */
class Labeller {
  #waiting = []; // keys that came before their text was painted
  #isPainted = true;
  #drawnCard;
  #drawnChoices;
  #marked = 0;
  #listening = new AbortController();

  constructor(root, data) {
    this.part = (id) => root.querySelector(`#${id}`);
    this.frame = root.querySelector(".labeller");
    this.search = this.part("search");
    this.desk = new Desk(data, () => this.draw());
    const options = { capture: true, signal: this.#listening.signal };
    document.addEventListener("keydown", (event) => this.#onKey(event), options);
    const flush = () => this.desk.outbox.length && this.desk.request(this.desk.outbox);
    addEventListener("pagehide", flush);
    addEventListener("beforeunload", (event) => {
      if (this.desk.outage && this.desk.outbox.length) event.preventDefault();
    });
    for (const name of ["accept", "skip", "back", "undo", "unskip"]) {
      this.part(name).onclick = () => this.#do(() => this[name]());
    }
    this.search.oninput = () => {
      this.#marked = 0;
      this.draw();
    };
    this.frame.focus({ preventScroll: true });
    this.draw();
    this.desk.sync();
  }

  close() {
    this.#listening.abort();
    this.#waiting = [];
    this.desk.isOpen = false;
  }

  get classes() {
    return this.desk.facts?.classes ?? [];
  }

  get suggested() {
    return this.classes.find((each) => each.id === this.desk.card?.guess?.class_id);
  }

  /** Each digit's class: every class if there are few, or else this text's likeliest. */
  get numbered() {
    if (this.classes.every((each) => /^\d$/.test(each.name))) {
      return new Map(this.classes.map((each) => [each.name, each]));
    }
    const guess = this.desk.card?.guess;
    const ids = guess ? [guess.class_id, ...guess.runners_up] : [];
    const likeliest = ids.flatMap((id) => this.classes.filter((each) => each.id === id));
    const shown = this.classes.length <= DIGITS.length ? this.classes : likeliest;
    return new Map(shown.map((each, place) => [DIGITS[place], each]));
  }

  get found() {
    const query = folded(this.search.value);
    const rank = (each) => (folded(each.name) === query ? 0 : folded(each.name).startsWith(query) ? 1 : 2);
    const matches = this.classes
      .filter((each) => query.split(" ").every((word) => folded(each.name).includes(word)))
      .sort((a, b) => rank(a) - rank(b));
    const isNew = !matches.length || rank(matches[0]) > 0;
    return isNew ? [...matches, { name: this.search.value.trim() }] : matches;
  }

  accept() {
    if (this.suggested) this.desk.answer("accept", this.suggested);
    else this.desk.problem = "There is no suggestion to accept. Press a class's digit.";
  }

  label(choice) {
    if (!this.desk.card) this.desk.problem = "No text is on screen, so that key did nothing.";
    else if (choice) this.desk.answer("label", choice);
    else this.desk.problem = "That digit has no class here. Press / to find one by its name.";
  }

  skip() {
    if (this.desk.stepsBack) this.desk.stepsBack -= 1;
    else if (this.desk.card) this.desk.answer("skip");
  }

  back() {
    this.desk.stepsBack = Math.min(this.desk.stepsBack + 1, this.desk.trail.length);
  }

  undo() {
    this.desk.undo();
  }

  unskip() {
    this.desk.unskip();
  }

  #do(action) {
    this.search.value = "";
    this.frame.focus({ preventScroll: true });
    this.#waiting.push(action);
    this.#drain();
  }

  #drain() {
    while (this.#isPainted && this.#waiting.length) {
      this.#waiting.shift()();
      this.draw();
    }
  }

  #onKey(event) {
    const target = event.composedPath()[0];
    const isTyping = target.matches?.("input, textarea, select, [contenteditable]");
    if (event.isComposing || document.querySelector("[role=dialog]")) return;
    const action = target === this.search ? this.#searchKey(event) : !isTyping && this.#key(event, target);
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    // A key that is held down would run through texts that nobody reads.
    if (!event.repeat) action();
  }

  #key(event, target) {
    const queued = (action) => () => this.#do(action);
    const key = event.key.toLowerCase();
    if (key === "z" && !event.altKey) return queued(() => this.undo());
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key === "/") return () => this.search.focus();
    // By its place too, for keyboards whose digits need Shift.
    const digit = /^\d$/.test(key) ? key : event.code.match(/^Digit(\d)$/)?.[1];
    if (digit) return queued(() => this.label(this.numbered.get(digit)));
    // A button or link that has the focus keeps its own keys.
    if (target.matches?.("button, a, summary, [role=tab]")) return;
    const name = { enter: "accept", arrowright: "skip", arrowleft: "back", backspace: "undo" }[key];
    return name && queued(() => this[name]());
  }

  #searchKey({ key }) {
    if (key === "Escape") return () => this.#do(() => {});
    if (!this.search.value.trim()) return;
    const found = this.found;
    const choice = found[this.#marked];
    if (key === "Enter") return () => this.#do(() => this.label(choice));
    const move = { ArrowDown: 1, ArrowUp: found.length - 1 }[key];
    if (move === undefined) return;
    return () => {
      this.#marked = (this.#marked + move) % found.length;
      this.draw();
    };
  }

  draw() {
    const { card, facts, outbox, outage, problem, revisited, trail, ahead, stepsBack } = this.desk;
    const say = (id, text) => {
      if (this.part(id).textContent !== text) this.part(id).textContent = text;
    };
    const nameOf = (step) => this.classes.find((c) => c.id === step.classId)?.name ?? step.name;
    const total = this.classes.reduce((sum, each) => sum + each.count, 0);
    const progress = this.desk.data.isCheck ? [facts?.checked, "checked"] : [total, "labelled"];
    say("progress", facts ? `${progress[0].toLocaleString("en")} ${progress[1]}` : "");
    say("activity", facts?.activity?.text ?? "");
    say("saved", outbox.length ? (outage ? `${outbox.length} not saved` : "Saving…") : facts ? "All saved" : "");
    say("problem", outage || problem || facts?.activity?.error || "");
    say("earlier", revisited ? `Earlier text · ${nameOf(revisited) ?? "skipped"}` : "");
    const last = trail.at(-1 - stepsBack);
    say("last", last ? `${nameOf(last) ?? "Skipped"} · ${last.card.text.slice(0, 300)}` : "");
    const next = stepsBack > 1 ? trail.at(1 - stepsBack).card : ahead[1 - stepsBack];
    say("next", next?.text.slice(0, 300) ?? "");
    say("unskip", facts?.skipped ? `Bring back ${facts.skipped} skipped` : "");
    for (const id of ["problem", "earlier", "unskip"]) this.part(id).hidden = !this.part(id).textContent;
    this.part("skip").lastElementChild.textContent = revisited ? "Forward" : "Skip";
    this.part("accept").hidden = this.desk.data.isCheck;
    this.part("accept").disabled = !this.suggested;
    this.part("skip").disabled = !card;
    this.part("back").disabled = !last;
    this.part("undo").disabled = !trail.length;
    say("text", card?.text ?? (facts && !outbox.length ? "No texts are left to label." : "Loading…"));
    if (card?.id !== this.#drawnCard) this.#drawCard(card);
    this.#drawChoices();
  }

  #drawCard(card) {
    this.#drawnCard = card?.id;
    this.part("text").className = card ? (card.text.length > LONG_TEXT ? "long" : "") : "faint";
    const copies = card?.rows > 1 ? [["Rows with this text", card.rows]] : [];
    const pairs = [...(card?.columns ?? []), ...copies].map(([name, value]) => {
      const pair = element("div");
      pair.append(element("dt", name), element("dd", value));
      return pair;
    });
    this.part("columns").replaceChildren(...pairs);
    this.part("card").scrollTop = 0;
    this.#isPainted = false;
    // A task set from a frame's callback runs once that frame is on screen.
    requestAnimationFrame(() =>
      setTimeout(() => {
        this.#isPainted = true;
        this.#drain();
      }),
    );
  }

  #drawChoices() {
    const isSearching = Boolean(this.search.value.trim());
    const numbered = isSearching ? new Map() : this.numbered;
    const digits = [...numbered.keys()];
    const choices = isSearching ? this.found : numbered.size ? [...numbered.values()] : this.classes;
    const marked = isSearching ? choices[this.#marked] : this.suggested;
    const sure = `${Math.min(Math.round(100 * this.desk.card?.guess?.confidence), 99)}% sure`;
    // Buttons that are replaced between a press and its release would lose the click.
    const state = JSON.stringify([choices, marked, sure, isSearching]);
    if (state === this.#drawnChoices) return;
    this.#drawnChoices = state;
    const buttons = choices.map((choice, place) => {
      const button = element("button", "", choice === marked ? "marked" : "");
      if (numbered.size) button.append(element("kbd", digits[place]));
      button.append(element("span", choice.id ? choice.name : `Add the class “${choice.name}”`, "name"));
      const count = choice.id && !this.desk.data.isCheck ? `${choice.count} labelled` : "";
      button.append(element("small", choice === marked && !isSearching ? sure : count));
      if (choice.colour) button.style.setProperty("--colour", choice.colour);
      button.title = choice.name;
      button.onclick = () => this.#do(() => this.label(choice));
      return button;
    });
    this.part("choices").replaceChildren(...buttons);
    if (isSearching) buttons[this.#marked]?.scrollIntoView({ block: "nearest" });
  }
}

const mounted = new WeakMap();

export default function ({ data, parentElement }) {
  if (!mounted.has(parentElement)) mounted.set(parentElement, new Labeller(parentElement, data));
  return () => {
    mounted.get(parentElement)?.close();
    mounted.delete(parentElement);
  };
}
