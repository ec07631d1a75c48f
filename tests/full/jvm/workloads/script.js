const words = "the quick brown fox".split(/\s+/).map((word) => word.toUpperCase());
print(JSON.stringify(JSON.parse(JSON.stringify({ words: words.sort(), at: new Date(0) })), null, 2));
print(new Map([[1, 2]]).get(1), new Set(words).size, new Uint8Array(4).length, Math.hypot(3, 4).toFixed(2));
try {
  JSON.parse("{");
} catch (error) {
  print(error.name, error.stack);
}
const list = new java.util.ArrayList();
for (let index = 0; index < 3; index++) list.add(`item ${index}`);
new java.lang.Runnable({ run: () => print(list) }).run();
print(new JavaAdapter(java.lang.Object, { toString: () => "adapted" }), new XML("<a><b>1</b></a>").b);
Promise.resolve(1).then(print);
