// Hands the files that are dropped on the page, or chosen with its button, to the program.
import { element } from './page.js';
import type { Program } from './program.js';

/** Files are kept in memory, and this is far above any car, circuit or replay. */
const maxMegabytes = 256;

const picker = element('picker', HTMLInputElement);
const notice = element('notice', HTMLElement);

/** Copies a file into the program's working folder, or else says why not. */
async function copy(program: Program, file: File): Promise<boolean> {
  let cause = `is over ${maxMegabytes} MB`;
  if (file.size <= maxMegabytes * 1e6) {
    try {
      program.FS.writeFile(file.name, new Uint8Array(await file.arrayBuffer()));
      return true;
    } catch {
      cause = 'cannot be read; is it a folder?';
    }
  }
  notice.textContent = `${file.name}: ${cause}`;
  return false;
}

/** All are copied before any is opened, as one may name another: a car its tyre, say. */
async function open(program: Program, files: File[]): Promise<void> {
  notice.textContent = '';
  const copied = await Promise.all(files.map((file) => copy(program, file)));
  for (const file of files.filter((_, i) => copied[i])) {
    program.ccall('tsp_browser_drop', null, ['string'], [file.name]);
  }
}

export function listenForFiles(program: Program): void {
  addEventListener('dragover', (event) => {
    event.preventDefault();
  });
  addEventListener('drop', (event) => {
    event.preventDefault();
    void open(program, [...event.dataTransfer?.files ?? []]);
  });
  element('open', HTMLButtonElement).addEventListener('click', () => {
    picker.click();
  });
  picker.addEventListener('change', () => {
    void open(program, [...picker.files ?? []]);
    picker.value = '';
  });
}
