package loadlab.probe;

/** A frame as the probe's files have it. */
final class Frame {
  final String function;
  final String file;
  /** Zero or less if it is not known. */
  final int line;
  final boolean isOwn;
  /** Its entry in the table of frames, after the id. */
  final String json;

  Frame(String function, String file, int line, boolean isOwn) {
    this.function = function;
    this.file = file;
    this.line = line;
    this.isOwn = isOwn;
    json = Output.quote(function) + "," + Output.quote(file) + "," + (line > 0 ? line : "null") + "," + isOwn;
  }
}
