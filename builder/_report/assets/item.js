// The pane that shows one item. Nothing that gives the answer away is built until it is asked for.
const letterOf = (number) => String.fromCharCode(65 + number);
const PROSE_TASKS = new Set(["detect", "diagnose", "trace", "review", "extent"]);
// How long a second click may take to turn the first into a selection, in milliseconds.
const DOUBLE_CLICK = 300;
const taskName = ({ task, tier }) => (tier === "standard" ? task : `${task} (${tier})`);
const ofSameTask = (item) => item.entry.items.filter((other) => taskName(other) === taskName(item));

function prose(text) {
  return text
    .split(/(`` .+? ``|`[^`\n]+`)/)
    .map((part, n) => (n % 2 ? element("code", {}, part.replace(/^`+ ?| ?`+$/g, "")) : part));
}

function choiceText(text, item, highlight) {
  if (PROSE_TASKS.has(item.task) || text === "None of the other options.") {
    return element("span", { className: "text" }, prose(text));
  }
  const isPatch = /\n[-+]( |$)/.test(text);
  return element("pre", {}, isPatch ? diffLines(text.split("\n"), highlight) : highlight(text));
}

// Twins go by number, since "base" would say which one shows the real bug.
function twinButtons(item, choose) {
  return [...Map.groupBy(ofSameTask(item), (twin) => twin.unit).values()].map((twins) =>
    element(
      "span",
      { className: "chips twins" },
      element("span", { className: "quiet" }, twins[0].label),
      twins.map((twin, number) => {
        const properties = { type: "button", twin, ariaPressed: twin === item, onclick: () => choose(twin) };
        return element("button", properties, `${number + 1}`);
      }),
    ),
  );
}

function heading(item, choose) {
  return element(
    "div",
    { className: "heading" },
    element("h3", {}, taskName(item)),
    element("span", { className: "quiet" }, item.entry.facts),
    element("span", { className: "sets" }, twinButtons(item, choose)),
  );
}

function realFix(item, details, defect, highlight) {
  const commit = `commit ${defect.commit.slice(0, 10)}`;
  const link = { href: defect.url, target: "_blank", rel: "noreferrer" };
  const facts = [item.kind, details.variant, ...details.evidence].join(" · ").replaceAll("_", " ");
  return [
    element("h4", {}, "The real fix"),
    element("p", { className: "note" }, defect.url ? element("a", link, commit) : commit, ` · ${facts}`),
    ...defect.fix.flatMap(({ title, lines }) => [
      element("p", { className: "note" }, title),
      element("pre", { className: "code diff" }, diffLines(lines, highlight)),
    ]),
  ];
}

function flagControls(item, flags) {
  const reason = element("input", {
    id: "reason",
    placeholder: "What is wrong with it?",
    ariaLabel: "Reason",
    oninput: () => flags.set(item.id, reason.value),
  });
  const onclick = () => {
    flags.set(item.id, flags.has(item.id) ? undefined : "");
    reason.focus();
  };
  const notice = "A twin is flagged. Errata withdraw the whole set.";
  return [
    element("button", { id: "flag", type: "button", onclick }, "Flag"),
    reason,
    element("span", { id: "twin-flagged", className: "quiet" }, notice),
  ];
}

// Brings the pane up to date with the flags, which another tab may have changed.
function markFlags(item, flags) {
  if (!item || byId("item").item !== item || !byId("flag")) return;
  const isFlagged = flags.has(item.id);
  byId("flag").ariaPressed = isFlagged;
  byId("reason").hidden = !isFlagged;
  if (byId("reason").value !== flags.get(item.id)) byId("reason").value = flags.get(item.id) ?? "";
  byId("twin-flagged").hidden = isFlagged || !item.twins.some(({ id }) => flags.has(id));
  for (const chip of byId("item").querySelectorAll(".twins button")) {
    chip.classList.toggle("flagged", flags.has(chip.twin.id));
  }
}

// A click on the text picks the option, unless it selects some of that text.
function option(letter, text, pick) {
  const onclick = ({ target }) => {
    if (target.closest("button")) pick();
    else setTimeout(() => getSelection().isCollapsed && pick(), DOUBLE_CLICK);
  };
  const button = element("button", { type: "button", ariaLabel: `Pick ${letter}` }, element("b", {}, letter));
  return element("div", { className: "choice", onclick }, button, text);
}

function showItem(item, part, { models, highlight, flags, choose }) {
  const details = part.items[item.id];
  const fix = element("div", { id: "fix" });
  const choices = details.choices.map((text, number) =>
    option(letterOf(number), choiceText(text, item, highlight), () => reveal(number)),
  );
  const answer = element("button", { id: "reveal", type: "button", onclick: () => reveal() }, "Show the answer");

  function reveal(guess) {
    if (answer.disabled) return;
    answer.disabled = true;
    answer.textContent = `The answer is ${letterOf(details.answer)}`;
    choices.forEach((choice, number) => {
      const pickers = models.filter((_, model) => details.picks[model] === letterOf(number));
      choice.classList.add(number === details.answer ? "right" : number === guess ? "wrong" : "other");
      choice.append(
        element(
          "span",
          { className: "why" },
          prose(details.rationales[number] ?? ""),
          pickers.map((model) => element("span", { className: "badge" }, model)),
        ),
      );
    });
    fix.append(...realFix(item, details, part.defects[details.group], highlight));
  }

  const question = details.question.map(([kind, text]) =>
    kind === "prose" || kind === "quote"
      ? element("p", { className: `text ${kind}` }, prose(text))
      : element("pre", { className: kind }, kind === "code" ? highlight(text) : text),
  );
  const permalink = element("a", { className: "permalink", href: `#item-${item.id}` }, item.id);
  const actions = element("div", { className: "actions" }, answer, flagControls(item, flags), permalink);
  const hadFocus = byId("item").contains(document.activeElement);
  byId("item").replaceChildren(heading(item, choose), ...question, ...choices, actions, fix);
  Object.assign(byId("item"), { item, scrollTop: 0 });
  if (hadFocus) byId("item").focus();
  markFlags(item, flags);
}
