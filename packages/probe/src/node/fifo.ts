import { closeSync, constants, openSync, readSync } from "node:fs";
import { Socket } from "node:net";
import { Readable } from "node:stream";
import { codeOf } from "@watch/core/internal";

const CHUNK_BYTES = 64 * 1024;
const LONGEST_PAUSE = 20;

/** Over a named pipe, Bun's `Socket` ends at once with no data, and Deno's throws. */
const SOCKETS_READ_PIPES = !process.versions.bun && !process.versions.deno;

/** Reads a named pipe until its last writer has gone, without holding a thread. */
export function readFifo(path: string): Readable {
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  return SOCKETS_READ_PIPES ? new Socket({ fd, readable: true, writable: false }) : readByPolling(fd);
}

/** Each look at an empty pipe lengthens the pause before the next. */
function readByPolling(fd: number): Readable {
  const buffer = Buffer.alloc(CHUNK_BYTES);
  let timer: NodeJS.Timeout | undefined;
  const look = (pause: number) => {
    try {
      const size = readSync(fd, buffer);
      stream.push(size === 0 ? null : Buffer.from(buffer.subarray(0, size)));
    } catch (thrown) {
      if (codeOf(thrown) === "EAGAIN") timer = setTimeout(look, pause, Math.min(pause + 1, LONGEST_PAUSE));
      else stream.destroy(new Error("The command's output could not be read.", { cause: thrown }));
    }
  };
  const stream = new Readable({
    read: () => look(1),
    destroy(error, done) {
      clearTimeout(timer);
      closeSync(fd);
      done(error);
    },
  });
  return stream;
}
