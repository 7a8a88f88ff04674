// Runs in each page before the page's own scripts. It watches and acts for a Tab, and decides nothing.
(() => {
  const LONGEST_TIMER = 3000;
  const LONGEST_INTERVAL = 1000;
  const KEPT_CARDS = 30;
  const PRESSABLE = "a, button, input, summary, [role=button], [role=link], [class*=more i], [id*=more i]";
  const VOID = new Set("area base br col embed hr img input link meta source track wbr".split(" "));
  const startTimer = window.setTimeout.bind(window);
  const startInterval = window.setInterval.bind(window);
  const stopTimer = window.clearTimeout.bind(window);
  const timers = new Set();
  const addresses = new Set();
  const reported = new Set();
  const shownAs = new WeakMap();
  let departed = new Map();
  let interval = 0;
  let numbered = [];
  let starts = new Map();

  // WebRTC would send packets past the fetcher.
  delete window.RTCPeerConnection;
  delete window.webkitRTCPeerConnection;

  // A page that has set a timer may be about to load something.
  function waitFor(timer, delay) {
    if (delay > 0 && delay <= LONGEST_TIMER) {
      timers.add(timer);
      startTimer(() => timers.delete(timer), delay);
    }
    return timer;
  }
  window.setTimeout = (callback, delay, ...rest) => waitFor(startTimer(callback, delay, ...rest), delay);
  // Some pages look at an interval whether their end is in view.
  window.setInterval = (callback, delay, ...rest) => {
    if (delay <= LONGEST_INTERVAL) interval = Math.max(interval, delay);
    return startInterval(callback, delay, ...rest);
  };
  window.clearTimeout = (timer) => {
    timers.delete(timer);
    stopTimer(timer);
  };

  const linksIn = (node) => {
    if (!node.querySelectorAll) return [];
    return node.matches?.("a[href]") ? [node] : [...node.querySelectorAll("a[href]")];
  };

  // An endless list may drop members before a snapshot has had them. They are kept for the next.
  const observer = new MutationObserver((changes) => {
    for (const change of changes) {
      const arrived = change.type === "attributes" ? [change.target] : [...change.addedNodes];
      arrived.flatMap(linksIn).forEach((link) => addresses.add(link.href));
      for (const node of change.removedNodes) {
        if (!linksIn(node).some((link) => !reported.has(link.href))) continue;
        if (!departed.has(change.target)) departed.set(change.target, new Set());
        departed.get(change.target).add(node);
      }
    }
  });
  const observe = (root) => observer.observe(root, { childList: true, subtree: true, attributeFilter: ["href"] });
  observe(document);

  const listening = new WeakSet();
  const listen = EventTarget.prototype.addEventListener;
  EventTarget.prototype.addEventListener = function (type, ...rest) {
    if (type === "click" && this instanceof Element) listening.add(this);
    return listen.call(this ?? window, type, ...rest);
  };

  const shadows = new WeakMap();
  const attachShadow = Element.prototype.attachShadow;
  Element.prototype.attachShadow = function (options) {
    const root = attachShadow.call(this, options);
    shadows.set(this, root);
    observe(root);
    return root;
  };

  const escaped = (text) => text.replace(/[&<"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

  function childrenOf(element) {
    if (element.localName === "slot" && element.assignedNodes?.().length) return element.assignedNodes();
    const parent = shadows.get(element) ?? element.shadowRoot ?? element;
    const gone = [...(departed.get(parent) ?? [])].filter((node) => !node.isConnected);
    return [...gone, ...parent.childNodes];
  }

  // Of the cards that a snapshot has had, only the last stay, so that a step costs no more as a list grows.
  function withoutOldCards(children) {
    if (children.length <= KEPT_CARDS) return children;
    const isOld = (links) => links.length > 0 && links.every((link) => shownAs.get(link) === link.href);
    const old = new Set(children.filter((child) => isOld(linksIn(child))).slice(0, -KEPT_CARDS));
    return children.filter((child) => !old.has(child));
  }

  function markup(node, isMarked, inheritsPointer) {
    if (node.nodeType === Node.TEXT_NODE) return escaped(node.data);
    if (node.nodeType !== Node.ELEMENT_NODE) return "";
    const tag = node.localName;
    if (tag === "style" || tag === "noscript" || (tag === "meta" && node.hasAttribute("charset"))) return "";
    let attributes = [...node.attributes].map(({ name, value }) => ` ${name}="${escaped(value)}"`).join("");
    let hasPointer = false;
    if (isMarked) {
      const style = getComputedStyle(node);
      // What is inside a control has its cursor too. Only a pager's numbers are then controls of their own.
      const isNumber = !node.childElementCount && /^\s*\d+\s*$/.test(node.textContent);
      const looksPressable = style.cursor === "pointer" && (!inheritsPointer || isNumber);
      const isPressable = node.matches(PRESSABLE) || looksPressable || node.onclick || listening.has(node);
      hasPointer = style.cursor === "pointer";
      const isControl = isPressable && node.checkVisibility({ visibilityProperty: true });
      if (isControl || tag === "html") attributes += ` data-themecrawl="${numbered.push(node) - 1}"`;
      if (style.position === "fixed") attributes += " data-themecrawl-floats";
      if (tag === "a") {
        reported.add(node.href);
        shownAs.set(node, node.href);
      }
    }
    if (VOID.has(tag)) return `<${tag}${attributes}>`;
    const inner = (child) => markup(child, isMarked, hasPointer);
    return `<${tag}${attributes}>${tag === "script" ? node.text : withoutOldCards(childrenOf(node)).map(inner).join("")}</${tag}>`;
  }

  const nextFrame = () => new Promise((resolve) => requestAnimationFrame(() => startTimer(resolve, 10)));

  function scrollersOf(link) {
    const boxes = [];
    for (let box = link; box; box = box.parentElement ?? box.getRootNode().host) boxes.push(box);
    const scrolls = (box) => box.clientHeight > 100 && /auto|scroll/.test(getComputedStyle(box).overflowY);
    return [...(link ? boxes : [...document.querySelectorAll("body *")]).filter(scrolls), document.scrollingElement];
  }

  // A notice may have locked the page in place.
  function unlock(box) {
    const style = getComputedStyle(box);
    if (style.position === "fixed") box.style.setProperty("position", "static", "important");
    if (/hidden|clip/.test(style.overflowY)) box.style.setProperty("overflow", "visible", "important");
  }

  async function moveBy(box, distance) {
    const before = box.scrollTop;
    box.scrollTo({ top: before + distance, behavior: "instant" });
    if (box.scrollTop === before) return false;
    await nextFrame();
    return true;
  }

  const tab = {
    state: () => ({ addresses: addresses.size, isBusy: timers.size > 0 || document.readyState !== "complete" }),

    // With marks, each visible control has a number by which it can be pressed.
    snapshot(isMarked) {
      numbered = [];
      const html = `<!doctype html>${markup(document.documentElement, isMarked, false)}`;
      departed = new Map();
      return html.toWellFormed();
    },

    // The events go to the element itself, so nothing that lies over it is touched.
    press(number) {
      timers.clear();
      const element = numbered[number];
      for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
        const Kind = type.startsWith("pointer") ? PointerEvent : MouseEvent;
        element?.dispatchEvent(new Kind(type, { bubbles: true, cancelable: true, composed: true, view: window }));
      }
    },

    // Go to the lowest of these links, or some screens above it.
    async aim({ numbers, screensAbove }) {
      const top = (element) => element.getBoundingClientRect().top;
      const links = numbers.map((number) => numbered[number]).filter((link) => link?.isConnected);
      const last = links.sort((one, other) => top(other) - top(one))[0];
      [document.documentElement, document.body].filter(Boolean).forEach(unlock);
      const boxes = scrollersOf(last);
      last?.scrollIntoView({ block: "start", behavior: "instant" });
      starts = new Map(boxes.map((box) => [box, box.scrollTop]));
      for (const box of boxes) await moveBy(box, -screensAbove * innerHeight);
    },

    // Go down, a screen at a time, until new links appear. True at the bottom.
    async scroll() {
      timers.clear();
      const known = addresses.size;
      const started = performance.now();
      await nextFrame();
      for (const box of starts.keys()) {
        const screen = Math.min(box.clientHeight, innerHeight) * 0.8;
        while (addresses.size === known && (await moveBy(box, screen))) {
          if (performance.now() - started > LONGEST_TIMER) return false;
        }
        if (addresses.size > known) return false;
        // A page that is too short to scroll waits for these too.
        const target = box === document.scrollingElement ? document : box;
        target.dispatchEvent(new Event("scroll", { bubbles: target === document }));
        box.dispatchEvent(new WheelEvent("wheel", { bubbles: true, deltaY: innerHeight }));
      }
      waitFor(Symbol(), interval);
      return true;
    },

    back() {
      starts.forEach((top, box) => box.scrollTo({ top, behavior: "instant" }));
    },
  };
  Object.defineProperty(window, "__themecrawl", { value: tab });
})();
