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

for (const question of all(document, ".question")) {
  const step = question.closest(".step");
  const outcome = question.querySelector(".outcome");
  function close() {
    all(step, ".while-open").forEach(part => part.hidden = true);
    all(step, ".once-answered").forEach(part => part.hidden = false);
    all(question, ".choice").forEach(choice => choice.disabled = true);
    question.querySelector("[data-right]")?.classList.add("good");
  }
  question.querySelector(".reveal")?.addEventListener("click", () => {
    outcome.textContent = "";
    close();
  });
  for (const choice of all(question, ".choice")) {
    choice.addEventListener("click", () => {
      const isRight = "right" in choice.dataset;
      outcome.className = isRight ? "outcome good" : "outcome bad";
      outcome.textContent = isRight ? "✓ Right." : `Not quite. ${question.dataset.hint} Try again.`;
      choice.disabled = true;
      if (isRight) {
        close();
        document.querySelector(`button[aria-controls="${step.id}"]`).append(" ✓");
      }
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
  if (target && !event.altKey && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    target.move(by);
  }
});
