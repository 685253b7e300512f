// What the page does for itself: sending files and events, and keeping the keyboard's place.

const send = (event, value) => Shiny.setInputValue(event, value, { priority: "event" });

async function upload(chooser, files) {
  const target = chooser.closest(".drop");
  target.setAttribute("aria-busy", "true");
  try {
    for (const file of [...files].slice(0, chooser.multiple ? undefined : 1)) {
      const address = `upload/${chooser.dataset.slot}/${file.size}?name=${encodeURIComponent(file.name)}`;
      if ((await fetch(address, { method: "POST" })).ok) await fetch(address, { method: "PUT", body: file });
    }
  } catch {
    send(`${chooser.dataset.slot}_unsent`, "");
  } finally {
    target.removeAttribute("aria-busy");
    chooser.value = ""; // so that a mended file of the same name can be chosen again
  }
}

// A file that misses its target goes to the screen's main one, and never replaces the page.
function chooserFor(event) {
  const main = [...document.querySelectorAll(".drop.large")].find((each) => each.offsetParent);
  return (event.target.closest(".drop") ?? main)?.querySelector("input");
}

function highlight(chooser) {
  for (const each of document.querySelectorAll(".drop")) each.classList.toggle("over", each.contains(chooser));
}

document.addEventListener("change", ({ target }) => target.dataset.slot && upload(target, target.files));
document.addEventListener("dragleave", () => highlight(null));
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  highlight(chooserFor(event) ?? null);
});
document.addEventListener("drop", (event) => {
  event.preventDefault();
  highlight(null);
  if (chooserFor(event)) upload(chooserFor(event), event.dataTransfer.files);
});

document.addEventListener("click", ({ target, detail }) => {
  const button = target.closest("button[data-event]");
  if (detail > 1 && button?.matches(".choice")) return; // a double click would answer the next question too
  if (button) send(button.dataset.event, button.dataset.value);
  if (button?.dataset.event.endsWith("_run")) button.closest(".screen").querySelector(".main").scrollTo(0, 0);
  if (target.matches(".copy")) {
    navigator.clipboard.writeText(target.previousElementSibling.textContent.trim());
    target.textContent = "Copied";
  }
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const fields = event.target.querySelectorAll("input, select");
  send(event.target.dataset.event, [...fields].map((field) => field.value));
});

// Enter in a field presses the screen's main button, once Shiny has sent the field's value.
document.addEventListener("keydown", ({ key, target }) => {
  if (key !== "Enter" || !target.matches(".settings input:is([type=number], [type=text])")) return;
  $(target).trigger("change");
  setTimeout(() => target.closest(".side").querySelector(".action > .primary")?.click());
});

// A report is as tall as its content, so that the page has one scroll bar.
document.addEventListener(
  "load",
  ({ target }) => {
    if (!target.matches?.("iframe.report")) return;
    const page = target.contentDocument.documentElement;
    const fit = () => (target.style.height = `${page.offsetHeight + 2}px`);
    new ResizeObserver(fit).observe(target);
    fit();
  },
  true,
);

// When an output is redrawn, the focus returns to the same control, or else to the results.
$(document).on("shiny:value", ({ target }) => {
  const { activeElement: focused } = document;
  if (target === document || !target.contains(focused)) return;
  const region = target.closest(".main, .side");
  new MutationObserver((_, observer) => {
    observer.disconnect();
    if (focused.isConnected) return;
    region.tabIndex = -1;
    (document.getElementById(focused.id) ?? target.querySelector("button") ?? region).focus({ preventScroll: true });
  }).observe(target, { childList: true });
});

$(document).on("shiny:disconnected", () => document.body.classList.add("stopped"));

Shiny.addCustomMessageHandler("placeholders", (values) => {
  for (const [id, value] of Object.entries(values)) document.getElementById(id).placeholder = value;
});
