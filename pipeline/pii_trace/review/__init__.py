"""Review held records: the decision log, the queue, and the page and terminal views of them."""
