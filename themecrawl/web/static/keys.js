// Shortcuts and small comforts. Every page works without this script.

const popup = document.querySelector("[data-popup]");

function step(by) {
  const entries = [...document.querySelectorAll("[data-entry]")];
  entries[Math.max(0, entries.indexOf(document.activeElement) + by)]?.focus();
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) return event.target.form?.requestSubmit();
  if (event.key === "Escape") return popup ? window.close() : event.target.blur();
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, textarea")) return;
  if (event.key === "j" || event.key === "k") return step(event.key === "j" ? 1 : -1);
  const target = [...document.querySelectorAll("[data-key]")].find((element) => element.dataset.key === event.key);
  if (!target) return;
  event.preventDefault();
  target.matches("a") ? target.click() : target.select();
  target.focus();
});

popup?.querySelector("[data-closes]").addEventListener("click", () => window.close());
if (popup?.matches("[data-done]")) setTimeout(() => window.close(), 1500);

const phone = matchMedia("(max-width: 48rem)");
const fold = () => document.querySelector("[data-folds-on-phones]")?.toggleAttribute("open", !phone.matches);
phone.addEventListener("change", fold);
fold();
