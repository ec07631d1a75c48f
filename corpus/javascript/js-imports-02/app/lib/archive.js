const records = require("records");

exports.archive = (text) => records.storeField(text);
