// Folds the tree on a phone, and returns to the same entry after Back.

const phone = matchMedia("(max-width: 48rem)");
const foldTree = () => document.querySelector("[data-folds-on-phones]")?.toggleAttribute("open", !phone.matches);
phone.addEventListener("change", foldTree);
foldTree();

const entries = () => [...document.querySelectorAll("[data-entry]")];

document.addEventListener("click", (event) => {
  const entry = event.target.closest("[data-entry]");
  if (!entry) return;
  history.replaceState({ href: entry.href, index: entries().indexOf(entry), top: entry.getBoundingClientRect().top }, "");
  history.scrollRestoration = "manual";
});

// A correction may have taken the entry out of the list. Then the next one has its place.
addEventListener("pageshow", () => {
  const place = history.state;
  if (!place?.href) return;
  const entry = entries().find((one) => one.href === place.href) ?? entries()[place.index] ?? entries().at(-1);
  entry?.focus({ preventScroll: true });
  if (entry) scrollBy(0, entry.getBoundingClientRect().top - place.top);
  history.replaceState(null, "");
  history.scrollRestoration = "auto";
});
