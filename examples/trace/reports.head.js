const { exec } = require("node:child_process");

exports.list = function list(req, res) {
  const folder = req.query.folder;
  exec(`ls ${folder}`, (error, names) => res.end(error ? "failed" : "listed"));
};
