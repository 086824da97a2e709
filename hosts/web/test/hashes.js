// Runs the scenes whose hashes are pinned, in node or in a page. `dist` is the package's folder.
export async function runScenes([dist, base64, files]) {
  const { Core } = await import(`${dist}/core.js`);
  const { FILE } = await import(`${dist}/generated/abi.js`);
  const core = await Core.load(base64);
  const list = core.allocate(files.length * FILE.sizeof);
  files.forEach(([name, text], i) => {
    core.setWord(list + i * FILE.sizeof + FILE.name, core.text(name));
    core.setWord(list + i * FILE.sizeof + FILE.data, core.text(text));
    core.setWord(list + i * FILE.sizeof + FILE.size, new Blob([text]).size);
  });
  core.c.web_set_files(list, files.length);
  const lines = [];
  core.c.web_run_scenes(core.addCallback((_, name, hash) =>
    lines.push(`${core.readText(name)} ${core.u64[hash >> 3].toString(16).padStart(16, '0')}`)));
  return lines;
}
