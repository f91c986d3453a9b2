// Makes the office's forms quicker. Every page works without it.

const PAUSE_MS = 150;

/**
 * Back restores a page's own fields, but not the choices that were listed here. The tab's history keeps those.
 * @param {string} key
 * @param {Element} list
 */
function keepAcrossBack(key, list) {
  const kept = history.state?.[key];
  const [arrival] = performance.getEntriesByType("navigation");
  const isBack = arrival instanceof PerformanceNavigationTiming && arrival.type === "back_forward";
  if (isBack && typeof kept === "string")
    list.replaceChildren(...new DOMParser().parseFromString(kept, "text/html").body.children);
  list.closest("form")?.addEventListener("submit", () => {
    for (const input of list.querySelectorAll("input")) input.defaultChecked = input.checked;
    history.replaceState({ ...history.state, [key]: list.innerHTML }, "");
  });
}

/** @param {HTMLElement} picker */
function listMatchesWhileTyping(picker) {
  const box = picker.querySelector("input[type=search]");
  const list = picker.querySelector(".people");
  if (!(box instanceof HTMLInputElement && list)) return;
  picker.querySelector("button")?.remove();
  keepAcrossBack(`${box.form?.getAttribute("action")} ${box.name}`, list);

  const refresh = async () => {
    const typed = box.value;
    const url = new URL(picker.dataset.source ?? "", location.href);
    url.searchParams.set("field", box.name);
    url.searchParams.set("typed", typed);
    const reply = await fetch(url);
    const matches = new DOMParser().parseFromString(await reply.text(), "text/html").body;
    if (!reply.ok || reply.redirected || typed !== box.value) return;
    for (const old of list.querySelectorAll(":scope > :not(:has(:checked))")) old.remove();
    const chosen = new Set([...list.querySelectorAll("input")].map((input) => input.value));
    list.append(...[...matches.children].filter((match) => !chosen.has(match.querySelector("input")?.value ?? "")));
  };

  let timer = 0;
  box.addEventListener("input", () => {
    picker.querySelector(".reason")?.remove();
    box.removeAttribute("aria-invalid");
    clearTimeout(timer);
    // If it fails, sending the form still finds them.
    timer = window.setTimeout(() => refresh().catch(() => {}), PAUSE_MS);
  });
  // The browser's own suggestions would cover the list, but it restores no box that has them turned off.
  box.addEventListener("focus", () => box.setAttribute("autocomplete", "off"));
  box.addEventListener("blur", () => box.removeAttribute("autocomplete"));
  box.form?.addEventListener("submit", () => box.removeAttribute("autocomplete"));
  picker.addEventListener("change", (event) => {
    if (event.target !== box) box.value = "";
  });
}

/**
 * The gateway refuses a larger request before the site can say why.
 * @param {SubmitEvent} event
 */
function refuseLargeFile(event) {
  const form = event.target;
  if (event.defaultPrevented || !(form instanceof HTMLFormElement)) return;
  const input = form.querySelector("input[type=file]");
  if (!(input instanceof HTMLInputElement) || (input.files?.[0]?.size ?? 0) < Number(form.dataset.uploadLimit)) return;
  event.preventDefault();
  const reason = form.querySelector(".reason") ?? document.createElement("span");
  reason.className = "reason";
  reason.role = "alert";
  reason.textContent = form.dataset.overLimit ?? "";
  input.parentElement?.append(reason);
  input.ariaInvalid = "true";
  input.focus();
}

for (const picker of document.querySelectorAll(".picker")) {
  if (picker instanceof HTMLElement) listMatchesWhileTyping(picker);
}
// On the window, so that a script which sends the file in parts comes first.
window.addEventListener("submit", refuseLargeFile);
