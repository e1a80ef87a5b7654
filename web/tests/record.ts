// `cargo xtask record`: the page playing its diff, as an animated WebP or GIF.
//
// The page's timers and its animations are both stopped and moved on by hand, so a slow machine drops no frame.

import { setTimeout as sleep } from "node:timers/promises";
import sharp from "sharp";
import { pose } from "./pose";

const FRAME_MS = 40;
/** The recording opens on the result, for this long. */
const REST_MS = 1500;
/** A longer diff is cut off, so that the file stays small. */
const LONGEST_MS = 60_000;
/** Real time for the engine to answer in. */
const ANSWER_MS = 25;

const { site, page, path } = await pose("docs/animation.webp", "1366x700");
// Where animations are turned off, the first frame stands for them all.
const [frames, delay] = [[await page.screenshot()], [REST_MS]];

await page.emulateMedia({ reducedMotion: "no-preference" });
const timeline = await page.context().newCDPSession(page);
await timeline.send("Animation.setPlaybackRate", { playbackRate: 0 });
await page.clock.install({ time: 0 });
await page.clock.pauseAt(LONGEST_MS);
await page.getByRole("button", { name: "Play", exact: true }).dispatchEvent("click");

/** Moves each animation on by a frame. What it returns is another whenever the picture is. */
function advance(frame: number) {
  const running = document.getAnimations().filter((animation) => animation.playState !== "finished");
  for (const animation of running) animation.currentTime = Number(animation.currentTime) + frame;
  return running.map((animation) => animation.currentTime).join() + document.body.innerHTML;
}

const pause = page.getByRole("button", { name: "Pause", exact: true });
let before = "";
for (let time = 0; time < LONGEST_MS && (time === 0 || (await pause.isVisible())); time += FRAME_MS) {
  await page.clock.runFor(FRAME_MS);
  await sleep(ANSWER_MS);
  const now = await page.evaluate(advance, FRAME_MS);
  if (now !== before) frames.push(await page.screenshot());
  delay.push((now === before ? (delay.pop() ?? 0) : 0) + FRAME_MS);
  before = now;
}
await site.close();

const film = sharp(frames, { join: { animated: true }, limitInputPixels: false });
const encoded = path.endsWith(".gif") ? film.gif({ delay, dither: 0 }) : film.webp({ delay, lossless: true });
const { size } = await encoded.toFile(path);
console.log(`Wrote ${path}: ${frames.length} frames, ${Math.round(size / 1024)} KiB`);
