// The pane that shows one item. Nothing that gives the answer away is built until it is asked for.
const letterOf = (number) => String.fromCharCode(65 + number);
const PROSE_TASKS = new Set(["detect", "diagnose", "trace"]);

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

function heading(item, open) {
  const { defect } = item;
  const twins = defect.items.filter((twin) => twin.task === item.task && twin.tier === item.tier);
  const facts = [defect.repo.replace(/^https?:\/\//, ""), defect.language, defect.date, defect.license];
  return element(
    "div",
    { className: "heading" },
    element("h3", {}, item.task, item.tier !== "standard" && ` (${item.tier})`),
    element("span", { className: "quiet" }, facts.filter(Boolean).join(" · ")),
    element(
      "span",
      { className: "chips" },
      twins.map((twin) => {
        const properties = { type: "button", ariaPressed: twin === item, onclick: () => open(twin) };
        return element("button", properties, twin.variant);
      }),
    ),
  );
}

function realFix({ defect }, details, fix, highlight) {
  const commit = `commit ${defect.commit.slice(0, 10)}`;
  const link = { href: defect.url, target: "_blank", rel: "noreferrer" };
  const facts = [defect.kind, ...details.evidence].join(" · ").replaceAll("_", " ");
  return [
    element("h4", {}, "The real fix"),
    element("p", { className: "note" }, defect.url ? element("a", link, commit) : commit, ` · ${facts}`),
    ...fix.flatMap(({ title, lines }) => [
      element("p", { className: "note" }, title),
      element("pre", { className: "code diff" }, diffLines(lines, highlight)),
    ]),
  ];
}

function flagControls(item, flags, changed) {
  const reason = element("input", {
    id: "reason",
    placeholder: "What is wrong with it?",
    ariaLabel: "Reason",
    value: flags.get(item.id) ?? "",
    hidden: flags.get(item.id) === undefined,
    oninput: () => flags.set(item.id, reason.value),
  });
  const button = element("button", { id: "flag", type: "button", ariaPressed: !reason.hidden }, "Flag");
  button.onclick = () => {
    button.ariaPressed = reason.hidden;
    reason.hidden = !reason.hidden;
    flags.set(item.id, reason.hidden ? undefined : reason.value);
    reason.focus();
    changed();
  };
  return [button, reason];
}

function showItem(item, part, { models, highlight, flags, open, changed }) {
  const details = part.items[item.id];
  const fix = element("div", { id: "fix" });
  const choices = details.choices.map((text, number) =>
    element(
      "button",
      { type: "button", className: "choice", onclick: () => reveal(number) },
      element("b", {}, letterOf(number)),
      choiceText(text, item, highlight),
    ),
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
    fix.append(...realFix(item, details, part.fix, highlight));
  }

  const question = details.question.map(([kind, text]) =>
    kind === "prose" || kind === "quote"
      ? element("p", { className: `text ${kind}` }, prose(text))
      : element("pre", { className: kind }, kind === "code" ? highlight(text) : text),
  );
  const permalink = element("a", { className: "permalink", href: `#item-${item.id}` }, item.id);
  const actions = element("div", { className: "actions" }, answer, flagControls(item, flags, changed), permalink);
  byId("item").replaceChildren(heading(item, open), ...question, ...choices, actions, fix);
  byId("item").scrollTop = 0;
}
