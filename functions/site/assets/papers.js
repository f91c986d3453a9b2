// Reveals the buttons that print and copy.

for (const button of document.querySelectorAll("[data-print]")) {
  button.addEventListener("click", () => window.print());
  button.removeAttribute("hidden");
}

for (const block of document.querySelectorAll(".copyable")) {
  const [text, button, status] = ["code", "button", "[role=status]"].map((part) => block.querySelector(part));
  if (!(text && button && status)) continue;
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(text.textContent ?? "");
      status.textContent = "Copied.";
    } catch {
      getSelection()?.selectAllChildren(text);
      status.textContent = "The browser would not copy it. It is selected, for you to copy.";
    }
  });
  button.removeAttribute("hidden");
}
