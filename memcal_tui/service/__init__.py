"""Operations, the socket and the engine: what every interface calls."""
