// A WebSocket room: every message goes to everyone who is connected to this instance.
module.exports = (socket, clients) => {
  socket.on('message', (data, isBinary) => {
    for (const client of clients) client.send(data, { binary: isBinary });
  });
};
