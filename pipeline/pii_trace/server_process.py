"""The process behind `server.prefect_server`. It prints its port, and lives until its standard input closes."""

import gc
import os
import socket
import sys
import threading


def exit_with_parent() -> None:
    sys.stdin.read()  # returns when the parent is gone, even after kill -9
    os._exit(0)


def create_database() -> None:
    """Make the tables of a new database directly: replaying Prefect's migrations would double the start-up time."""
    from prefect.server.database.orm_models import Base
    from sqlalchemy import create_engine
    from sqlalchemy.schema import CreateIndex, CreateTable

    with create_engine("sqlite:///prefect.db").begin() as connection:
        connection.exec_driver_sql("PRAGMA synchronous = OFF")
        for table in Base.metadata.tables.values():
            connection.execute(CreateTable(table))
            for index in table.indexes:
                if index.unique:
                    connection.execute(CreateIndex(index))


def serve() -> None:
    threading.Thread(target=exit_with_parent, daemon=True).start()
    # Listening first lets the client wait in the backlog instead of polling.
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)

    gc.disable()  # start-up makes many objects and no garbage
    import uvicorn
    from prefect.server.api.server import create_app

    create_database()
    app = create_app(ephemeral=True, final=True)
    gc.freeze()
    gc.enable()
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run(sockets=[listener])


if __name__ == "__main__":
    serve()
