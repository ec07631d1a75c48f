function storeField(text) {
  console.log(`stored ${text}`);
}

function echoText(text) {
  console.log(text);
}

module.exports = { storeField, echoText };
