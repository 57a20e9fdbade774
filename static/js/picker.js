// A text box that searches on the server and keeps the chosen id in a hidden field: components/picker.html.
const PAUSE_MILLISECONDS = 120;
let timer;
let searching = Promise.resolve();

function parts(element) {
  const picker = element.closest?.(".picker");
  if (!picker) return null;
  const [text, value, list] = picker.children;
  return { picker, text, value, list };
}

function show({ text, list }, open) {
  list.hidden = !open;
  text.ariaExpanded = open;
  if (!open) text.removeAttribute("aria-activedescendant");
}

function highlight({ text, list }, option) {
  if (!option) return;
  for (const other of list.children) other.ariaSelected = other === option;
  option.id ||= `${list.id}-${option.dataset.value}`;
  text.setAttribute("aria-activedescendant", option.id);
  option.scrollIntoView({ block: "nearest" });
}

async function search(it) {
  timer = null;
  const words = it.text.value;
  const response = await fetch(`${it.picker.dataset.url}?${new URLSearchParams({ q: words })}`);
  const options = await response.text();
  if (!response.ok || response.redirected || words !== it.text.value || document.activeElement !== it.text) return;
  it.list.innerHTML = options;
  show(it, true);
  highlight(it, it.list.querySelector("[data-value]"));
}

function choose(it, { value, label }) {
  it.value.value = value;
  it.text.value = label;
  show(it, false);
  it.value.dispatchEvent(new Event("change", { bubbles: true }));
  if (value && "submits" in it.picker.dataset) it.text.form.requestSubmit();
}

document.addEventListener("input", ({ target }) => {
  const it = parts(target);
  if (!it) return;
  clearTimeout(timer);
  if (!target.value) choose(it, { value: "", label: "" });
  it.value.value = "";
  timer = setTimeout(() => (searching = search(it)), PAUSE_MILLISECONDS);
});

document.addEventListener("keydown", async (event) => {
  const it = parts(event.target);
  if (!it) return;
  const current = () => !it.list.hidden && it.list.querySelector("[aria-selected=true]");
  if (event.key === "ArrowDown" || event.key === "ArrowUp") {
    event.preventDefault();
    if (!current()) searching = search(it);
    else highlight(it, event.key === "ArrowDown" ? current().nextElementSibling : current().previousElementSibling);
  } else if (event.key === "Escape" && !it.list.hidden) {
    event.preventDefault();
    show(it, false);
  } else if (event.key === "Enter" && (!it.list.hidden || (it.text.value && !it.value.value))) {
    event.preventDefault();
    // A quick typist presses Enter before the answer to the last letter is here.
    clearTimeout(timer);
    await (timer ? search(it) : searching);
    if (current()) choose(it, current().dataset);
  }
}, true);

document.addEventListener("mousedown", (event) => {
  const it = parts(event.target);
  if (!it) return;
  if (event.target === it.text) {
    if (!it.value.value) searching = search(it);
    return;
  }
  event.preventDefault(); // the text box keeps the focus
  const option = event.target.closest("[data-value]");
  if (option) choose(it, option.dataset);
});

document.addEventListener("focusout", ({ target }) => {
  const it = parts(target);
  if (it) show(it, false);
});

// Once a choice is taken the page's keys work again, and the box's own key leads back. After a refusal, typing goes on.
document.addEventListener("htmx:beforeOnLoad", ({ detail: { elt, xhr } }) => {
  const box = document.activeElement;
  if (parts(box) && box.dataset.key && box.form === elt && !xhr.getResponseHeader("HX-Reswap")) box.blur();
});
