// Sends a form without leaving the page, and ignores the second tap of a double tap. Forms work without this script.

const DOUBLE_TAP_MS = 500;
const DOUBLE_TAP_PIXELS = 30;

// By the time of the second tap, another button may lie under the finger, even on another page.
document.addEventListener("click", (event) => {
  if (!event.detail) return; // a key
  const last = JSON.parse(sessionStorage.getItem("tap"));
  const isSoon = last && Date.now() - last.time < DOUBLE_TAP_MS;
  if (isSoon && Math.hypot(event.clientX - last.x, event.clientY - last.y) < DOUBLE_TAP_PIXELS) {
    event.preventDefault();
  } else if (event.target.closest("button")?.form?.method === "post") {
    sessionStorage.setItem("tap", JSON.stringify({ time: Date.now(), x: event.clientX, y: event.clientY }));
  }
}, { capture: true });

// So the page keeps its scroll position, and Back leads to the list, not through every correction.
document.addEventListener("submit", async (event) => {
  const part = event.target.closest("[data-updates-in-place]");
  if (!part) return;
  event.preventDefault();
  if (part.ariaBusy) return;
  part.ariaBusy = "true";
  try {
    const body = new URLSearchParams(new FormData(event.target, event.submitter));
    const address = event.submitter?.getAttribute("formaction") ?? event.target.getAttribute("action");
    show(part, await fetch(address, { method: "POST", body }).then(read));
  } catch {
    complain(part, "The server did not answer. Check that it is running, and try again.");
  }
  part.ariaBusy = null;
});

async function read(response) {
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  return { page, address: response.redirected ? response.url : location.href };
}

function show(part, { page, address }) {
  const successor = page.querySelector(`#${part.id}[data-updates-in-place]`);
  if (!successor) return complain(part, (page.querySelector("[role=alert]") ?? page.body).textContent);
  part.replaceWith(successor);
  history.replaceState(history.state, "", address);
  if (successor.matches("main")) scrollTo(0, 0);
  successor.querySelector("[autofocus]")?.focus();
}

function complain(part, message) {
  part.querySelector(".failure")?.remove();
  const notice = Object.assign(document.createElement("p"), { className: "notice failure", role: "alert", textContent: message });
  part.prepend(notice);
  notice.scrollIntoView({ block: "nearest" });
}
