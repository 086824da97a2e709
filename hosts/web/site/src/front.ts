// The front page: the slider and the read-outs around wheels.c.
import { element } from './page.js';
import { type Program, startProgram } from './program.js';

interface Wheels extends Program {
  _wheels_set_rate(tps: number): void;
  _wheels_turn_deg(): number;
  _wheels_error_deg(side: number): number;
}

const slider = element('rate', HTMLInputElement);

function write(id: string, text: string): void {
  const place = element(id, HTMLElement);
  if (place.textContent !== text) place.textContent = text;
}

function showReadings(wheels: Wheels): void {
  write('turn', `The wheel turns ${wheels._wheels_turn_deg().toFixed(0)}° a tick.`);
  for (const [side, id] of ['slerp-error', 'spin-error'].entries()) {
    const error = wheels._wheels_error_deg(side);
    write(id, `up to ${error.toFixed(error < 10 ? 1 : 0)}° off`);
    element(id, HTMLElement).className = error < 2 ? 'right' : 'wrong';
  }
  requestAnimationFrame(() => {
    showReadings(wheels);
  });
}

const wheels = await startProgram<Wheels>([]);
if (wheels) {
  const setRate = (): void => {
    wheels._wheels_set_rate(slider.valueAsNumber);
    write('ticks', slider.value);
  };
  slider.disabled = false;
  slider.addEventListener('input', setRate);
  setRate();
  showReadings(wheels);
}
