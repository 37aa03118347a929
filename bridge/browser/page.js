/**
 * Reads a page and finds its elements. DevTools takes one function's text, so all else is nested in this one.
 * A frame's elements fail `instanceof`, and a field named "children" hides that property of its form, so both are avoided.
 *
 * @param {object} request
 * @param {"place" | "measure" | "read" | "await" | "describe" | "aim" | "follow" | "focus" | "select"} request.action
 * @param {string} request.element
 * @param {string} request.text
 * @param {string[]} request.options
 * @param {number} request.offset
 * @param {number} request.limit
 * @param {number} request.references
 */
function _inPage(request) {
  /** @typedef {HTMLInputElement} Field Any element: each property is read only where it applies. */
  /** @type {{elements: Map<string, WeakRef<Field>>, names: WeakMap<Element, string>}} */
  const known = Reflect.get(globalThis, Symbol.for("known")) ?? { elements: new Map(), names: new WeakMap() };
  Reflect.set(globalThis, Symbol.for("known"), known);
  const wanted = request.element.trim();
  const roles = /^(button|link|checkbox|radio|switch|tab|menuitem\w*|option|combobox|treeitem)$/;
  const pressed = /^(submit|button|reset|image)$/;
  const picked = /^(date|time|datetime-local|month|week|color|range)$/;

  /** Thrown to end an action with the reason. */
  class Answer {
    constructor(/** @type {{wait: string} | {fail: string}} */ value) {
      this.value = value;
    }
  }
  const notYet = (/** @type {string} */ wait) => new Answer({ wait });
  const never = (/** @type {string} */ fail) => new Answer({ fail });

  const tidy = (/** @type {string} */ text) => text.replace(/\s+/g, " ").trim();
  const cut = (/** @type {string} */ text, most = 100) =>
    (text.length > most ? `${text.slice(0, most)}…` : text).toWellFormed();
  const quote = (/** @type {string} */ text, most = 100) => JSON.stringify(cut(text, most));
  const attribute = (/** @type {Element} */ el, /** @type {string} */ name) => el.getAttribute(name) ?? "";
  const isField = (/** @type {Element} */ el) => el.matches("input, textarea, select");
  const labelling = (/** @type {Field} */ el) => (isField(el) && el.labels) || [];
  const isLink = (/** @type {Element} */ el) => el.matches("a[href], area[href]");
  const hrefOf = (/** @type {Element} */ el) => URL.parse(attribute(el, "href"), el.baseURI)?.href ?? "";
  const optionsOf = (/** @type {Element} */ el) => [...el.querySelectorAll("option")];
  const labelsOf = (/** @type {HTMLOptionElement[]} */ options, most = 30) =>
    options
      .slice(0, most)
      .map((o) => quote(o.label))
      .join(", ") + (options.length > most ? ` and ${options.length - most} more` : "");
  const boxOf = (/** @type {Element} */ el) =>
    el.checkVisibility({ visibilityProperty: true })
      ? [...el.getClientRects()].find((box) => box.width > 1 && box.height > 1)
      : undefined;
  /** What a person sees of an element: a styled checkbox shows only its label, and a link may only hold what floats. */
  const faceOf = (/** @type {Field} */ el) => [el, ...labelling(el), ...el.querySelectorAll(":scope > *")].find(boxOf);

  function nameOf(/** @type {Field} */ el) {
    const labelled = attribute(el, "aria-labelledby")
      .split(" ")
      .map((id) => el.ownerDocument.getElementById(id)?.textContent ?? "");
    const label = [...(labelling(el)[0]?.childNodes ?? [])]
      .filter((part) => !part.contains(el))
      .map((part) => part.textContent);
    const own =
      el.localName === "input" && pressed.test(el.type) ? el.value : isField(el) ? "" : render(el, 100, false);
    const hints = ["placeholder", "alt", "title", "name"].map((name) => attribute(el, name));
    return (
      [attribute(el, "aria-label"), labelled.join(" "), label.join(""), own, ...hints].map(tidy).find(Boolean) ?? ""
    );
  }
  const called = (/** @type {Field} */ el) => (nameOf(el) ? `“${cut(nameOf(el), 60)}”` : `<${el.localName}>`);

  function refer(/** @type {Field} */ el) {
    const name = known.names.get(el) ?? `e${++request.references}`;
    known.names.set(el, name);
    known.elements.set(name, new WeakRef(el));
    return name;
  }

  function find() {
    if (/^e\d+$/.test(wanted)) {
      const el = known.elements.get(wanted)?.deref();
      if (!el?.isConnected || !el.ownerDocument.defaultView)
        throw never(`${wanted} is not on this page; inspect it again for its references`);
      return el;
    }
    const all = /** @type {Field[]} */ ([...document.querySelectorAll(wanted)]);
    const el = all.find(faceOf) ?? all[0];
    if (!el) throw notYet(`nothing on the page matches ${quote(wanted)}`);
    return el;
  }

  function usable() {
    const el = find();
    const face = faceOf(el);
    if (!face) throw notYet(`${called(el)} is not visible`);
    if (el.matches(":disabled, [aria-disabled=true]")) throw notYet(`${called(el)} is disabled`);
    face.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    // There is one tab, so whatever would open another opens here.
    for (const opener of [el.closest("a, area"), el.form]) {
      if (opener?.matches("[target=_blank i], [target=_new i], :root:has(base[target]) :not([target])"))
        opener.setAttribute("target", "_self");
    }
    return { el, face };
  }

  /** Finds the middle of an element in the window, through any frames, and makes sure that a click there lands on it. */
  function aim() {
    const { el, face } = usable();
    const box = /** @type {DOMRect} */ (boxOf(face));
    const view = /** @type {Window} */ (el.ownerDocument.defaultView);
    let x = (Math.max(box.left, 0) + Math.min(box.right, view.innerWidth)) / 2;
    let y = (Math.max(box.top, 0) + Math.min(box.bottom, view.innerHeight)) / 2;
    for (let goal = /** @type {Element} */ (el); ;) {
      const root = /** @type {ShadowRoot} */ (goal.getRootNode());
      const hit = root.elementFromPoint(x, y);
      let above = hit;
      while (above && above !== goal && /** @type {HTMLLabelElement} */ (above).control !== goal)
        above = above.assignedSlot ?? above.parentElement;
      if (!hit) throw notYet(`${called(el)} is outside the window`);
      if (!above && hit !== root.host)
        throw notYet(`${called(el)} is covered by ${called(/** @type {Field} */ (hit))}`);
      const frame = goal.ownerDocument.defaultView?.frameElement;
      if (!frame) return { x, y, name: called(el) };
      x += frame.getBoundingClientRect().left + frame.clientLeft;
      y += frame.getBoundingClientRect().top + frame.clientTop;
      goal = frame;
    }
  }

  /** Names an element, and reports whether follow() does all that a click on it is meant to do. */
  function describe() {
    const el = find();
    const controls = "input, textarea, select, button, label, [onclick], [role=button]";
    const target = /** @type {Element | null} */ (el.closest(`a[href], area[href], summary, ${controls}`));
    let followable = target !== null && !target.matches(controls);
    if (target && isLink(target)) {
      const href = hrefOf(target);
      const sameDocument = href.split("#")[0] === el.ownerDocument.URL.split("#")[0];
      followable &&= /^https?:/.test(href) && !(sameDocument && (href.includes("#") || !attribute(target, "href")));
    }
    return { ...place(), name: called(el), followable };
  }

  function follow() {
    const el = find();
    const [link, section] = [el.closest("a[href], area[href]"), el.closest("summary")?.parentElement];
    if (link) return { name: called(el), address: hrefOf(link) };
    if (!section)
      throw never(`${called(el)} is not a link, and Plan can read pages but not press buttons or fill in forms`);
    section.toggleAttribute("open");
    return { name: called(el), done: true };
  }

  function changed(/** @type {Field} */ el) {
    for (const type of ["input", "change"])
      el.dispatchEvent(new Event(type, { bubbles: true, composed: type === "input" }));
    return { name: called(el), done: true };
  }

  function focus() {
    const { el } = usable();
    const name = called(el);
    if (el.localName === "input" && el.type === "file") throw never("this browser uploads no files");
    if (!el.matches(":read-write, input[type=color], input[type=range]")) throw never(`${name} takes no text`);
    if (el.maxLength >= 0 && request.text.length > el.maxLength)
      throw never(`${name} holds ${el.maxLength} characters`);
    el.focus();
    if (!el.matches(":focus-within") && !el.isContentEditable)
      throw notYet(`${name} is behind a dialog, or cannot be typed into`);
    if (el.localName === "input" && (picked.test(el.type) || el.type === "number")) {
      const trial = /** @type {Field} */ (el.cloneNode());
      trial.value = request.text;
      if (trial.value.toLowerCase() !== request.text.toLowerCase())
        throw never(`${quote(request.text)} is no valid ${el.type} for ${name}`);
      if (el.type !== "number") return changed(Object.assign(el, { value: trial.value }));
    }
    if (isField(el)) el.select();
    else el.ownerDocument.getSelection()?.selectAllChildren(el);
    return { name };
  }

  function select() {
    const { el } = usable();
    if (el.localName !== "select") throw never(`${called(el)} is not a <select>; click it, and then the option`);
    if (!el.multiple && request.options.length !== 1) throw never(`${called(el)} takes exactly one option`);
    const offered = optionsOf(el).filter((o) => !o.matches(":disabled"));
    const chosen = request.options.map((text) => {
      const option =
        offered.find((o) => tidy(o.label).toLowerCase() === tidy(text).toLowerCase()) ??
        offered.find((o) => o.value === text);
      if (!option) throw never(`${called(el)} has no option ${quote(text)}; it has ${labelsOf(offered, 100)}`);
      return option;
    });
    for (const option of optionsOf(el)) option.selected = chosen.includes(option);
    return changed(el);
  }

  /** What kind of control an element is, if it is one. */
  function kindOf(/** @type {Field} */ el, /** @type {CSSStyleDeclaration} */ style) {
    if (el.localName === "input")
      return pressed.test(el.type) ? "button" : /^(checkbox|radio)$/.test(el.type) ? el.type : `${el.type} field`;
    if (isField(el)) return el.localName === "select" ? "select" : "text field";
    if (el.isContentEditable && !el.parentElement?.isContentEditable) return "editor";
    if (roles.test(attribute(el, "role"))) return attribute(el, "role");
    if (isLink(el)) return "link";
    if (el.matches("button, summary")) return "button";
    const above = el.assignedSlot ?? el.parentElement;
    const points =
      style.cursor === "pointer" && el.localName !== "label" && above && getComputedStyle(above).cursor !== "pointer";
    return points || el.hasAttribute("onclick") ? "clickable" : "";
  }

  function stateOf(/** @type {Field} */ el, /** @type {boolean} */ alone) {
    const states = Object.entries({
      checked: ":checked, [aria-checked=true], [aria-selected=true], [aria-pressed=true]",
      folded: "details:not([open]) > summary, [aria-expanded=false]",
      disabled: ":disabled, [aria-disabled=true]",
      required: ":required",
    }).flatMap(([word, selector]) => (el.matches(selector) ? [word] : []));
    if (el.matches(":user-invalid") && isField(el)) states.push(`invalid: ${quote(el.validationMessage)}`);
    let value = "";
    if (el.localName === "select")
      value = ` = ${labelsOf(optionsOf(el).filter((o) => o.selected))} of ${labelsOf(optionsOf(el), alone ? Infinity : 30)}`;
    else if (el.matches(":read-write, [readonly], [type=range], [type=color]") && el.value)
      value = ` = ${el.type === "password" ? "(hidden)" : quote(el.value, alone ? Infinity : 200)}`;
    return value + (states.length ? ` (${states.join(", ")})` : "");
  }

  function childrenOf(/** @type {Element} */ el) {
    if (el.localName === "slot") return /** @type {HTMLSlotElement} */ (el).assignedNodes({ flatten: true });
    if (el.matches("details:not([open])")) return el.querySelectorAll(":scope > summary");
    return (el.shadowRoot ?? el).childNodes;
  }

  /**
   * The text as it is shown, with a line for each block. It stops soon after it has enough.
   * @param {Element} root
   * @param {number} enough
   * @returns {string}
   */
  function render(root, enough, controls = true) {
    let [text, gap, joined, inControl] = ["", "", true, 0];
    const space = (/** @type {string} */ kind) => {
      if (!joined && gap !== "\n") gap = inControl && kind === "\n" ? " " : kind;
    };
    const write = (/** @type {string} */ more, opens = false) => {
      [text, gap, joined] = [text + gap + more, "", opens];
    };

    function words(/** @type {string} */ data, /** @type {CSSStyleDeclaration} */ style) {
      if (style.visibility !== "visible") return;
      if (style.whiteSpace.startsWith("pre")) return write(data);
      if (/^\s/.test(data)) space(" ");
      if (/\S/.test(data)) write(tidy(data));
      if (/\s$/.test(data)) space(" ");
    }

    function control(/** @type {Field} */ el, /** @type {string} */ kind, /** @type {() => void} */ content) {
      space(" ");
      write(`[${refer(el)} ${kind}: `, true);
      inControl++;
      if (!isField(el)) content();
      inControl--;
      if (joined) write(cut(nameOf(el)));
      const address = isLink(el)
        ? ` → ${cut(hrefOf(el).replace(`${location.origin}/`, "/"), el === root ? 2000 : 200)}`
        : "";
      text += `${stateOf(el, el === root)}${address}]`;
      gap = " ";
    }

    function walk(/** @type {Field} */ el) {
      if (el.matches("script, style, noscript, template, input[type=hidden]")) return;
      const style = getComputedStyle(el);
      if (isField(el) ? !faceOf(el) : style.display === "none") return;
      const block = el.localName === "br" || !/^(inline|contents|table-cell|ruby)/.test(style.display);
      const content = () => {
        for (const child of childrenOf(el)) {
          if (text.length > enough) return;
          if (child.nodeType === Node.TEXT_NODE) words(child.nodeValue ?? "", style);
          else if (child.nodeType === Node.ELEMENT_NODE) walk(/** @type {Field} */ (child));
        }
      };
      if (block) space("\n");
      if (style.display === "table-cell") space(controls ? " | " : " ");
      if (controls && !inControl && /^h[1-6]$/.test(el.localName))
        write(`${"#".repeat(Number(el.localName[1]))} `, true);
      const kind = controls && style.visibility === "visible" && kindOf(el, style);
      if (kind) control(el, kind, content);
      else if (el.matches("iframe, frame")) {
        const body = /** @type {HTMLIFrameElement} */ (/** @type {Element} */ (el)).contentDocument?.body;
        if (body) walk(/** @type {Field} */ (body));
        else if (controls && boxOf(el)) write(`[frame of another site → ${cut(el.src, 500)}]`);
      } else if (el.localName === "img" && controls && el.alt) words(` (image: ${el.alt}) `, style);
      else if (!isField(el)) content();
      if (block) space("\n");
    }

    walk(/** @type {Field} */ (root));
    return text;
  }

  function place() {
    const [visit] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
    return { title: cut(tidy(document.title), 300), address: cut(location.href, 2000), status: visit?.responseStatus };
  }

  function read() {
    const root = wanted ? find() : (document.body ?? document.documentElement);
    const end = request.offset + request.limit;
    const text = root ? render(root, end) : "";
    return {
      ...place(),
      text: text.slice(request.offset, end).toWellFormed(),
      more: text.length > end,
      references: request.references,
    };
  }

  function awaited() {
    const root = wanted ? find() : document.documentElement;
    if (wanted && !faceOf(/** @type {Field} */ (root))) throw notYet(`${quote(wanted)} is not visible`);
    const fold = (/** @type {string} */ text) => tidy(text).toLowerCase();
    if (request.text && !(root && fold(render(root, 1e6, false)).includes(fold(request.text))))
      throw notYet(`the page does not show ${quote(request.text)}`);
    return place();
  }

  const measure = () => ({ ...place(), height: document.scrollingElement?.scrollHeight });
  try {
    return { place, measure, read, await: awaited, describe, aim, follow, focus, select }[request.action]();
  } catch (thrown) {
    if (thrown instanceof Answer) return thrown.value;
    if (thrown instanceof DOMException && thrown.name === "SyntaxError")
      return { fail: `${quote(wanted)} is neither a reference nor a CSS selector` };
    throw thrown;
  }
}
