// The page of a sample. Its query is the command line: ?car=tow-truck&tps=5.
import { listenForFiles } from './files.js';
import { canvas, element } from './page.js';
import { type Program, startProgram } from './program.js';
import { listenToTouches } from './touch.js';

/** Browsers allow sound only after a gesture. A hidden tab is silent. */
function manageSound(program: Program): void {
  for (const type of ['keydown', 'pointerup', 'touchend', 'visibilitychange']) {
    document.addEventListener(type, () => {
      const audio = program.AL.currentCtx?.audioCtx;
      void (document.hidden ? audio?.suspend() : audio?.resume());
    });
  }
}

const fullScreen = element('full-screen', HTMLButtonElement);
fullScreen.hidden = !document.fullscreenEnabled;
fullScreen.addEventListener('click', () => {
  void (document.fullscreenElement
    ? document.exitFullscreen()
    : document.documentElement.requestFullscreen());
});

const args = [...new URLSearchParams(location.search)]
  .flatMap(([name, value]) => (value ? [`--${name}`, value] : [`--${name}`]));
const program = await startProgram(args);
if (program) {
  manageSound(program);
  listenForFiles(program);
  listenToTouches(element('pad', HTMLElement));
  // The keys go to the canvas, and the right button turns the camera.
  canvas.focus();
  addEventListener('click', () => {
    canvas.focus();
  });
  canvas.addEventListener('contextmenu', (event) => {
    event.preventDefault();
  });
}
