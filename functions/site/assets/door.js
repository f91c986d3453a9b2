// At the door, a tap shows at once and is saved behind the scenes, so the list neither reloads nor moves.

/** @param {Element} door */
function checkInWithoutReloading(door) {
  const tally = door.querySelector(".tally span");
  const markedHere = () => door.querySelectorAll("li.here").length;
  const unlisted = Number(tally?.textContent) - markedHere();
  const recount = () => tally?.replaceChildren(`${unlisted + markedHere()}`);

  /** @param {string} text */
  const sayTrouble = (text) => {
    const notice = door.querySelector(".trouble") ?? door.appendChild(document.createElement("div"));
    notice.className = "notice bad trouble";
    notice.role = "alert";
    notice.textContent = text;
  };

  /**
   * Returns the row as the server now draws it, or else the reason why not.
   * @param {Element} row
   * @param {HTMLFormElement} form
   * @param {HTMLButtonElement} button
   */
  const send = async (row, form, button) => {
    const body = new URLSearchParams([...new FormData(form, button)].map(([name, value]) => [name, `${value}`]));
    try {
      const reply = await fetch(form.action, { method: "POST", body, keepalive: true });
      const page = new DOMParser().parseFromString(await reply.text(), "text/html");
      const saved = reply.ok ? page.getElementById(row.id) : null;
      return saved ?? page.querySelector("[role=alert]")?.textContent ?? "Reload this page, and sign in if it asks.";
    } catch {
      return "There is no connection. Tap again.";
    }
  };

  /** @param {Event} event */
  const tap = async (event) => {
    const form = event.target;
    const button = event instanceof SubmitEvent ? event.submitter : null;
    const row = button?.closest("li");
    if (!(row && form instanceof HTMLFormElement && button instanceof HTMLButtonElement)) return;
    event.preventDefault();
    if (row.ariaBusy) return;

    const before = /** @type {HTMLElement} */ (row.cloneNode(true));
    const answer = send(row, form, button);
    const isComing = button.value === "in";
    row.ariaBusy = "true";
    row.className = isComing ? "here" : "";
    row.querySelector(".button, .mark")?.replaceChildren(isComing ? "Here" : "Not here");
    recount();

    const outcome = await answer;
    const hasFailed = typeof outcome === "string";
    const after = hasFailed ? before : outcome;
    const hadFocus = row.contains(document.activeElement);
    after.classList.toggle("failed", hasFailed);
    row.replaceWith(after);
    // On the row and not its new button, which a second press would set off.
    if (hadFocus) after.focus({ preventScroll: true });
    if (hasFailed) sayTrouble(`${after.querySelector("strong")?.textContent}: not saved. ${outcome}`);
    else if (!door.querySelector(".failed")) door.querySelector(".trouble")?.remove();
    recount();
  };
  door.addEventListener("submit", tap);
}

for (const door of document.querySelectorAll(".door")) checkInWithoutReloading(door);
