title: Trimming a Sample Before Averaging It
topic: Statistics
