// Draws each set, and reloads a page that is being kept current.

function draw(printing) {
  all(".pictures").forEach((box, index) => box.replaceChildren(...picturesOfSet(data[index], pictureWidth(box, printing))));
}

/** A reload waits for a reader who is scrolling or has selected text. */
function keepCurrent(seconds) {
  let timer;
  const wait = () => {
    clearTimeout(timer);
    timer = setTimeout(() => (getSelection().isCollapsed ? location.reload() : wait()), 1000 * seconds);
  };
  addEventListener("scroll", wait);
  document.addEventListener("selectionchange", () => (byId("paused").hidden = getSelection().isCollapsed));
  wait();
}

history.scrollRestoration = "manual";
draw(false);
restorePlace();
addEventListener("scroll", afterPause(savePlace));
addEventListener("resize", afterPause(() => draw(false)));
addEventListener("beforeprint", () => draw(true));
addEventListener("afterprint", () => draw(false));
const { reload } = document.querySelector("main").dataset;
if (reload) keepCurrent(Number(reload));
