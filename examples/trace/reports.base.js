const { execFile } = require("node:child_process");

exports.list = function list(req, res) {
  const folder = req.query.folder;
  execFile("ls", ["--", folder], (error, names) => res.end(error ? "failed" : "listed"));
};
