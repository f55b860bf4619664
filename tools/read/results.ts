import type { Recording } from '../model/recording.js';
import { Feed } from './bytes/feed.js';
import { nameOf, withInput } from './bytes/input.js';
import { Collector } from './collect/collector.js';
import { joinParts } from './collect/join.js';
import { naming, NoRequestsError } from './errors.js';
import { readerFor } from './formats.js';
import type { TimeOptions } from './time/dates.js';

export interface ReadOptions extends TimeOptions {
  onProgress?: (bytesRead: number, bytesTotal: number | null) => void;
}

/** Reads a k6 or JMeter result file in any known format. The path "-" is standard input. */
export function readResults(path: string, options: ReadOptions = {}): Promise<Recording> {
  return naming(nameOf(path), () =>
    withInput(path, async (input) => {
      const reader = readerFor(input.head, options);
      const collector = new Collector(reader.engine);
      collector.line += reader.preamble.lines;
      const feed = new Feed(reader.createScanner(collector), collector);
      let skip = reader.preamble.bytes;
      for await (const chunk of input.chunks) {
        feed.write(chunk.subarray(skip));
        skip = Math.max(0, skip - chunk.length);
        options.onProgress?.(input.state.bytesRead, input.bytesTotal);
      }
      feed.end();
      const { recording, ledger } = joinParts([collector.finish()], reader);
      if (recording.blocks.length === 0) throw new NoRequestsError(`${nameOf(path)} holds no request.`);
      recording.warnings.push(...ledger.warnings('The result file', input.state.isGzipCut));
      return recording;
    }),
  );
}
