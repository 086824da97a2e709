// What every page has: its canvas, and the panel that covers it while nothing runs.

/** Returns the element with this id, which the page must have. */
export function element<T extends HTMLElement>(id: string, type: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`The page has no ${type.name} #${id}.`);
  return found;
}

export const canvas = element('canvas', HTMLCanvasElement);

const cover = element('cover', HTMLElement);
const progress = element('progress', HTMLProgressElement);
const message = element('message', HTMLElement);
const restart = element('restart', HTMLButtonElement);

restart.addEventListener('click', () => {
  location.reload();
});

export function showProgress(fraction: number): void {
  progress.value = fraction;
}

/** Uncovers the canvas, unless a message has come first. */
export function showCanvas(): void {
  cover.hidden = !progress.hidden;
}

/** Covers the canvas with plain text, and with a button that starts again if that may help. */
export function showMessage(text: string, canRestart: boolean): void {
  message.textContent = text;
  progress.hidden = true;
  restart.hidden = !canRestart;
  cover.hidden = false;
  restart.focus({ preventScroll: true });
}
