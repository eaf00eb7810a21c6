// A bot in JavaScript. It plays the oldest card that fits, and names the color that it holds most.
// javascript.py registers it.
const lines = require("node:readline").createInterface({ input: process.stdin });

lines.on("line", (line) => {
  const { decision, options, hand } = JSON.parse(line);
  const held = (color) => hand.filter((card) => card.startsWith(color)).length;
  const choice =
    decision === "color"
      ? options.reduce((best, color) => (held(color) > held(best) ? color : best))
      : (hand.find((card) => options.includes(card)) ?? options[0]);
  console.log(JSON.stringify(choice));
});
