"use strict";

const LAYER_MILLISECONDS = 1200;
const all = (root, selector) => [...root.querySelectorAll(selector)];
const visible = selector => all(document, selector).find(element => element.offsetParent !== null);

// Shows one of `parts`, presses its button, and returns a function that moves on by so many.
function chooser(parts, buttons) {
  const current = () => parts.findIndex(part => !part.hidden);
  function show(wanted) {
    const number = Math.min(Math.max(wanted, 0), parts.length - 1);
    parts.forEach((part, each) => part.hidden = each !== number);
    buttons.forEach((button, each) => button.setAttribute("aria-pressed", each === number));
  }
  buttons.forEach((button, number) => button.addEventListener("click", () => show(number)));
  show(current());
  return { show, move: by => show(current() + by), atEnd: () => current() === parts.length - 1 };
}

const layersOf = new Map();
for (const figure of all(document, "figure")) {
  const layers = chooser(all(figure, ".frame"), all(figure, "button.layer"));
  layersOf.set(figure, layers);
  const play = figure.querySelector("button.play");
  let timer = null;
  function stop() {
    clearInterval(timer);
    timer = null;
    play.textContent = "Play";
  }
  play?.addEventListener("click", () => {
    if (timer !== null) return stop();
    if (layers.atEnd()) layers.show(0);
    play.textContent = "Pause";
    timer = setInterval(() => {
      layers.move(1);
      if (layers.atEnd()) stop();
    }, LAYER_MILLISECONDS);
  });

  // The mouse lights every part of the pictures that stands for the same nodes.
  const nodesOf = element => element.dataset?.nodes?.split(" ") ?? [];
  figure.addEventListener("pointerover", event => {
    const nodes = new Set(nodesOf(event.target));
    for (const spot of all(figure, ".frame:not([hidden]) .spot")) {
      const own = nodesOf(spot);
      const isPart = own.length > 0 && own.every(node => nodes.has(node));
      const holdsIt = nodes.size === 1 && own.some(node => nodes.has(node));
      spot.classList.toggle("lit", isPart || holdsIt);
    }
  });
}

// Of a round by hand, only the grouping counts. Returns what is wrong with it, or nothing.
function firstSlip(menus) {
  for (const [number, menu] of menus.entries()) {
    if (menu.value === "") return `Give ${menu.dataset.name} a colour.`;
    for (const earlier of menus.slice(0, number)) {
      const belongTogether = earlier.dataset.class === menu.dataset.class;
      if (belongTogether !== (earlier.value === menu.value)) {
        const need = belongTogether ? "one colour" : "two colours";
        return `First slip: ${earlier.dataset.name} and ${menu.dataset.name} need ${need}.`;
      }
    }
  }
}

for (const question of all(document, ".question")) {
  const step = question.closest(".step");
  const outcome = question.querySelector(".outcome");
  function close() {
    all(step, ".while-open").forEach(part => part.hidden = true);
    all(step, ".once-answered").forEach(part => part.hidden = false);
    all(question, ".choice, .check, select").forEach(control => control.disabled = true);
    question.querySelector("[data-right]")?.classList.add("good");
  }
  question.querySelector(".reveal")?.addEventListener("click", () => {
    outcome.textContent = "";
    close();
  });
  function mark(fault) {
    outcome.className = fault ? "outcome bad" : "outcome good";
    outcome.textContent = fault ? `${fault} ${question.dataset.hint}` : "✓ Right.";
    if (!fault) {
      close();
      document.querySelector(`button[aria-controls="${step.id}"]`).append(" ✓");
    }
  }
  question.querySelector(".check")?.addEventListener("click", () => mark(firstSlip(all(question, "select"))));
  for (const choice of all(question, ".choice")) {
    choice.addEventListener("click", () => {
      choice.disabled = true;
      mark("right" in choice.dataset ? "" : "Not quite; try again.");
    });
  }
}

const sections = all(document, ".step");
const steps = sections.length ? chooser(sections, all(document, "header button[aria-controls]")) : null;
document.querySelector("button.back")?.addEventListener("click", () => steps.move(-1));
document.querySelector("button.next")?.addEventListener("click", () => steps.move(1));

document.addEventListener("keydown", event => {
  const layers = layersOf.get(visible("figure"));
  const pages = steps ?? layers;  // a clicker sends Page Down
  const moves = { ArrowLeft: [layers, -1], ArrowRight: [layers, 1], PageUp: [pages, -1], PageDown: [pages, 1] };
  const [target, by] = moves[event.key] ?? [];
  if (target && !(event.target instanceof HTMLSelectElement) && !event.altKey && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    target.move(by);
  }
});
