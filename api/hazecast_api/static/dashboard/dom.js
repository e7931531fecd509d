// Building elements. Strings only ever become text nodes, so no name can become markup.

export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  if (classes.length) element.className = classes.join(" ");
  if (children[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(children.shift())) {
      if (name.startsWith("on")) element[name] = value;
      else if (value !== null && value !== undefined && value !== false) element.setAttribute(name, value);
    }
  }
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export const card = (classes, title, ...children) => h(`section.card${classes}`, title && h("h2", title), children);

export function table(columns, rows) {
  const cells = (tag, row) => row.map((cell, at) => h(tag + (columns[at][1] ?? ""), cell));
  const head = h("thead", h("tr", cells("th", columns.map(([name]) => name))));
  return h("table", head, h("tbody", rows.map((row) => h("tr", cells("td", row)))));
}

export function select(label, options, chosen, onChoose) {
  const choices = options.map(([value, text]) => h("option", { value, selected: value === chosen }, text));
  return h("select", { "aria-label": label, onchange: (event) => onChoose?.(event.target.value) }, choices);
}

export function tabs(options, chosen, onChoose) {
  const tab = ([value, text]) => h("button", { "aria-pressed": String(value === chosen), onclick: () => onChoose(value) }, text);
  return h(".tabs", options.map(tab));
}

// A page's choices live in the address, so a link or a reload shows the same view.
export function choose(changes) {
  const [page, query] = location.hash.slice(1).split("?");
  const choices = new URLSearchParams(query);
  for (const [name, value] of Object.entries(changes)) choices.set(name, value);
  location.hash = `${page}?${choices}`;
}
