# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""What lets a run's folder be handed over: it knows its inputs, and finds them again."""
