"""The clients behind `isomer.state` and `isomer.invoke`."""
