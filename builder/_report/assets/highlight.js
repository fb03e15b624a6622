// Every node is made here. Text goes in through append(), which never reads it as markup.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter(Boolean));
  return node;
}

const byId = (id) => document.getElementById(id);

const COMMENTS = { "#": /#(?![[{]).*/, "//": /\/\/.*/, "/*": /\/\*[^]*?\*\// };
const STRING = /"""[^]*?"""|'''[^]*?'''|"(?:\\.|[^"\\\n])*"|(?<![&<])'(?:\\.|[^'\\\n])*'|`[^`\n]*`/;

// Returns a function from code to nodes, given a language's keywords and comment markers.
function highlighter({ keywords, comments }) {
  const reserved = new Set(keywords);
  const comment = comments.map((marker) => COMMENTS[marker].source).join("|") || "(?!)";
  const token = new RegExp(
    String.raw`(?<gutter>^ *\d+ \| ?|^(?:after )?lines? [\d-]+:)|(?<comment>${comment})|(?<string>${STRING.source})` +
      String.raw`|(?<number>\b\d[\w.]*)|(?<call>\w+(?=\())|(?<name>\w+)`,
    "gm",
  );
  return (code) => {
    const nodes = document.createDocumentFragment();
    let at = 0;
    for (const match of code.matchAll(token)) {
      const isKeyword = reserved.has(match[0]) && code[match.index - 1] !== ".";
      const kind = isKeyword ? "keyword" : Object.keys(match.groups).find((k) => match.groups[k]);
      if (kind === "name") continue;
      nodes.append(code.slice(at, match.index), element("span", { className: kind }, match[0]));
      at = match.index + match[0].length;
    }
    nodes.append(code.slice(at));
    return nodes;
  };
}

// Lines of a patch, tinted by their first character. One with no such mark is a heading.
function diffLines(lines, highlight) {
  return lines.map((line) => {
    if (/^[^-+ ]/.test(line)) {
      return element("span", { className: "line gutter" }, line.startsWith("@@") ? "⋯" : line, "\n");
    }
    const className = `line ${{ "+": "added", "-": "removed" }[line[0]] ?? ""}`;
    return element("span", { className }, line.slice(0, 1), highlight(line.slice(1)), "\n");
  });
}
