// Gathers the Markdown files of static/lessons for the page.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/**
 * The lessons, in the order of their file names.
 * @param {string} folder
 * @param {string} reader The bundle of web/ts/lesson-reader.ts, with which the page reads any other lesson.
 */
export async function lessons(folder, reader) {
  // Outside web/, Node would take the file for CommonJS.
  /** @type {typeof import("./ts/lesson-reader")} */
  const { read } = await import(`data:text/javascript;base64,${readFileSync(reader, "base64")}`);
  const files = readdirSync(folder).filter((file) => file.endsWith(".md"));
  return files.toSorted().map((file) => {
    try {
      return { ...read(readFileSync(join(folder, file), "utf8")), name: file.replace(/^\d+-|\.md$/g, "") };
    } catch (error) {
      // Its stack would quote the whole address of the reader.
      console.error(`static/lessons/${file}, ${error instanceof Error ? error.message : error}`);
      return process.exit(1);
    }
  });
}
