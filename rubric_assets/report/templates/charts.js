// Saving a chart from the picture that the page already holds.
const PNG_SCALE = 300 / 96;

for (const chart of document.querySelectorAll(".chart")) {
  const image = chart.querySelector("img");
  chart.querySelector(".as-svg").href = image.src;
  chart.querySelector(".as-png").onclick = ({ target }) => {
    const canvas = el("canvas", { width: image.naturalWidth * PNG_SCALE, height: image.naturalHeight * PNG_SCALE });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    target.href = canvas.toDataURL();
  };
}
