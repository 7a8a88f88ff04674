// Shortcuts, and the list of them that ? shows. An element names its key with data-key, and its use with data-does.

const all = (selector) => [...document.querySelectorAll(selector)];

function step(by) {
  const entries = all("[data-entry]");
  entries[Math.max(0, entries.indexOf(document.activeElement) + by)]?.focus();
}

function showKeys() {
  const numbered = all("[data-numbered]");
  const keys = [
    ...all("[data-does]").map(({ dataset }) => [dataset.key, dataset.does]),
    numbered.length && ["1 to 9", numbered[0].dataset.numbered],
    all("[data-entry]").length && ["j, k, Enter", "the next or previous entry, and open it"],
    all("textarea").length && ["Ctrl Enter", "send the form"],
    ["Esc", "leave a field"],
    ["?", "show these keys"],
  ].filter(Boolean);
  const element = (name, textContent) => Object.assign(document.createElement(name), { textContent });
  const dialog = document.querySelector("#keys");
  dialog?.querySelector("dl").replaceChildren(...keys.flatMap(([key, use]) => [element("dt", key), element("dd", use)]));
  dialog?.showModal();
}

function press(event) {
  const target = /^[1-9]$/.test(event.key)
    ? all("[data-numbered]")[event.key - 1]
    : all("[data-key]").find((element) => element.dataset.key === event.key);
  if (!target) return;
  event.preventDefault();
  if (event.repeat) return; // A key that is held down must not decide one article after another.
  if (target.matches("a, button, [type=checkbox]")) return target.click();
  target.focus();
  target.select();
}

document.addEventListener("keydown", (event) => {
  if (document.querySelector("dialog[open]")) return;
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) return event.target.form?.requestSubmit();
  if (event.key === "Escape") return event.target.blur();
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input:not([type=checkbox]), textarea, select")) return;
  if (event.key === "?") return showKeys();
  if (event.key === "j" || event.key === "k") return step(event.key === "j" ? 1 : -1);
  press(event);
});

for (const button of all("[data-shows-keys]")) {
  button.hidden = false;
  button.addEventListener("click", showKeys);
}
