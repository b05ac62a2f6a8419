// Building and finding elements. Text is only ever added as text, never parsed as markup.

export const byId = (id) => document.getElementById(id);

/** Make an element. Children that are null, false or empty are left out. */
export function element(tag, properties = {}, ...children) {
  const { style, ...rest } = properties;
  const made = Object.assign(document.createElement(tag), rest);
  Object.assign(made.style, style);
  made.append(...children.filter(Boolean));
  return made;
}

/** Replace an element's children, and keep the keyboard's focus on the control that had it. */
export function fill(parent, ...children) {
  const focused = parent.contains(document.activeElement) && document.activeElement.id;
  parent.replaceChildren(...children.filter(Boolean));
  if (focused) byId(focused)?.focus({ preventScroll: true });
}
