// A reporter for jest that prints nothing.
module.exports = class {};
