// Closes the bookmarklet's window. The dialog works without this script.

if (document.querySelector("[data-popup]")) {
  document.addEventListener("keydown", (event) => event.key === "Escape" && window.close());
  document.querySelector("[data-closes]").addEventListener("click", () => window.close());
  if (document.querySelector("[data-done]")) setTimeout(() => window.close(), 1500);
}
