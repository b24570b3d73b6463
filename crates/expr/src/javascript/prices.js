// Makes the built-in functions that can loop for long without an interrupt pay before they start.
(pay) => {
  const { apply } = Reflect;
  const price = (target, names, operations) => {
    for (const name of names.split(" ")) {
      const original = target[name];
      target[name] = function (...given) {
        pay(operations(this, given[0], given));
        return apply(original, this, given);
      };
    }
  };
  const length = (value) => value?.length ?? 0;
  price(Array.prototype, "copyWithin fill flat join reverse toReversed", length);
  price(Array.prototype, "concat", (list, _, all) => all.reduce((sum, item) => sum + length(item), length(list)) / 4);
  price(Array.prototype, "shift unshift slice splice", (list) => length(list) / 16);
  price(Array.prototype, "sort toSorted", (list) => length(list) * 20);
  price(String.prototype, "includes split replace replaceAll toLowerCase toUpperCase", (text) => length(text) / 4);
  price(String.prototype, "repeat", (text, count) => (length(text) * count) / 8);
  price(String.prototype, "padStart padEnd", (_, width) => width / 8);
  price(JSON, "parse", (_, text) => length(text));
}
