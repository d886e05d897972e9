#!/bin/sh
echo rollback >> ran.log
echo good > release
