// The buttons for a touch screen. Each one presses the key in its data-key, so they also work
// the menus.
import { canvas } from './page.js';

/** Lets any number of fingers hold the buttons in `pad`, and slide from one to another. */
export function listenToTouches(pad: HTMLElement): void {
  const buttons = [...pad.querySelectorAll<HTMLElement>('[data-key]')];
  const fingers = new Map<number, Element | null>();

  function update(): void {
    const touched = new Set(fingers.values());
    for (const button of buttons) {
      const down = touched.has(button);
      if (down !== button.classList.contains('down')) {
        button.classList.toggle('down', down);
        const { key: code } = button.dataset;
        canvas.dispatchEvent(new KeyboardEvent(down ? 'keydown' : 'keyup', { code }));
      }
    }
  }

  function follow(event: PointerEvent): void {
    if (event.type === 'pointerdown' || fingers.has(event.pointerId)) {
      fingers.set(event.pointerId, document.elementFromPoint(event.clientX, event.clientY));
      update();
    }
  }

  function lift(event: PointerEvent): void {
    fingers.delete(event.pointerId);
    update();
  }

  pad.addEventListener('pointerdown', follow);
  addEventListener('pointermove', follow);
  addEventListener('pointerup', lift);
  addEventListener('pointercancel', lift);
  // The canvas keeps the focus, and a long press selects nothing and opens no menu.
  for (const type of ['touchstart', 'mousedown', 'contextmenu']) {
    pad.addEventListener(type, (event) => {
      event.preventDefault();
    });
  }
}
