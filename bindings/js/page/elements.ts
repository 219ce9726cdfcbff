// Making and finding elements. Strings only ever become text, never markup.

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

export function find(selector: string): HTMLElement {
  const element = document.querySelector<HTMLElement>(selector);
  if (!element) throw new Error(`the page has no ${selector}`);
  return element;
}

export function fill(selector: string, children: Iterable<Node>): void {
  const parent = find(selector);
  parent.replaceChildren();
  for (const child of children) parent.append(child);
}

export function write(selector: string, text: string): void {
  find(selector).textContent = text;
}

export function row(name: string, ...cells: string[]): HTMLElement {
  const heading = Object.assign(make("th", make("code", name)), { scope: "row" });
  return make("tr", heading, ...cells.map((cell) => make("td", make("code", cell))));
}
