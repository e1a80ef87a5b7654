// Gathers static/examples into one JSON file for the page, which compresses to half of what the files do one by one.

import { readFileSync } from "node:fs";
import { join } from "node:path";

/**
 * The entries of index.json, with texts in the place of file names.
 * @param {string} folder
 */
export function examples(folder) {
  /** @param {string} file */
  const read = (file) => new TextDecoder().decode(readFileSync(join(folder, file)));
  /** @type {{ file: string, other?: string }[]} */
  const index = JSON.parse(read("index.json"));
  return index.map(({ file, other, ...rest }) => ({
    name: file.split(".")[0],
    ...rest,
    text: read(file),
    other: other && read(other),
  }));
}
